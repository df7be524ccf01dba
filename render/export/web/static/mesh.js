// A mesh says which point of a board is under each point of a tile's image.
//
// The camera is asked only about the mesh's points, and the positions between them are
// interpolated. So hexagons, a rotation and a lens are all painted alike.

export const IMAGE_SIDE = 256;
// The pixels between two points of the mesh, and the number of points along its side.
export const MESH_STEP = 8;
export const MESH_SIDE = IMAGE_SIDE / MESH_STEP + 1;

// Returns the cell coordinates `a` and `b` of each point of the mesh, row by row, and the most cells
// that lie across a pixel.
export function makeMesh(positionAt) {
  const a = new Float64Array(MESH_SIDE ** 2);
  const b = new Float64Array(MESH_SIDE ** 2);
  let longest = 0;
  for (let row = 0, at = 0; row < MESH_SIDE; row++) {
    for (let column = 0; column < MESH_SIDE; column++, at++) {
      [a[at], b[at]] = positionAt(column * MESH_STEP, row * MESH_STEP);
      if (column) longest = Math.max(longest, Math.abs(a[at] - a[at - 1]), Math.abs(b[at] - b[at - 1]));
      if (row) longest = Math.max(longest, Math.abs(a[at] - a[at - MESH_SIDE]), Math.abs(b[at] - b[at - MESH_SIDE]));
    }
  }
  return {a, b, cellsPerPixel: longest / MESH_STEP};
}
