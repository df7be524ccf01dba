// What the page says about the board: the square that is pointed at, and the scale bar.

export const byId = (id) => document.getElementById(id);
const grouped = (number) => number.toLocaleString("en");

// The outline of a square is at least this many pixels across, so that it can be found.
const SMALLEST_OUTLINE = 12;
const LONGEST_BAR = 110;
const MOST_STEPS_LISTED = 3;

function span(text, className) {
  return Object.assign(document.createElement("span"), {textContent: text, className});
}

// Shows some words in place of a square.
export function showMessage(words) {
  byId("readout").replaceChildren(span(words, "message"));
}

// Shows a square as `Board.describe` gives it, or nothing for null.
export function showSquare(cell, square) {
  if (!square) return byId("readout").replaceChildren();
  const {label, player, value, steps, vacant} = square;
  const parts = [span(`square ${label}`, "label"), span(`(${cell.join(", ")})`, "cell")];
  if (player) {
    parts.push(span(player.name, "player"));
    parts.at(-1).style.setProperty("--colour", player.colour);
  }
  if (value !== undefined) parts.push(span(`value ${value}`, "fact"));
  if (steps) {
    const more = steps.length > MOST_STEPS_LISTED ? ` and ${steps.length - MOST_STEPS_LISTED} more` : "";
    parts.push(span(`step${steps.length > 1 ? "s" : ""} ${steps.slice(0, MOST_STEPS_LISTED).join(", ")}${more}`, "fact"));
  }
  if (vacant) parts.push(span(vacant, "message"));
  // Without the spaces, a screen reader would run the parts together.
  byId("readout").replaceChildren(...parts.flatMap((part) => [" ", part]).slice(1));
}

// Outlines a square, given its corners on the screen, or nothing for none.
export function outlineSquare(corners) {
  const [x, y] = ["x", "y"].map((axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length);
  const radius = Math.max(...corners.map((corner) => Math.hypot(corner.x - x, corner.y - y)));
  const growth = Math.max(1, SMALLEST_OUTLINE / 2 / radius) || 1;
  const points = corners.map((corner) => `${x + (corner.x - x) * growth},${y + (corner.y - y) * growth}`);
  for (const polygon of byId("outline").children) polygon.setAttribute("points", points.join(" "));
}

// Shows the longest round number of squares that fits, given the width of a cell in CSS pixels.
export function showScale(cellWidth, isHexagonal, isThroughLens) {
  const most = LONGEST_BAR / cellWidth;
  const power = 10 ** Math.floor(Math.log10(most));
  const count = power * ([5, 2].find((digit) => digit * power <= most) ?? 1);
  const noun = isHexagonal ? "hexagon" : "square";
  const amount = count < 1 ? `1/${Math.round(1 / count)} ${noun}` : `${grouped(count)} ${noun}${count > 1 ? "s" : ""}`;
  const words = isThroughLens ? `${amount} at the centre` : amount;
  if (byId("scale-words").textContent !== words) byId("scale-words").textContent = words;
  byId("scale-bar").style.width = `${count * cellWidth}px`;
}
