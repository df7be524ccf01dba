// Rounding on the hexagonal lattice, which both the page and its worker need.

// Returns the hexagon whose centre is nearest to a position in axial coordinates.
export function nearestHexagon(a, b) {
  const x = Math.round(a);
  const y = Math.round(b);
  const sum = Math.round(a + b);
  // Of the three coordinates, the one that rounding moved most is worked out from the others.
  const movedX = Math.abs(x - a);
  const movedY = Math.abs(y - b);
  const movedSum = Math.abs(sum - a - b);
  if (movedX > movedY && movedX > movedSum) return [sum - y, y];
  return movedY > movedSum ? [x, sum - x] : [x, y];
}
