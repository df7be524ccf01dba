// One panel of the picture: where its board is, and when its squares are painted exactly.
//
// A position is {x, y}, in the picture's own pixels. Bounds are [left, top, right, bottom].

import {exactTiles} from "./exact_squares.js";
import {pageToPlane, planeToPage} from "./pan_zoom.js";
import {TileLayer} from "./tile_layer.js";

// Cells that are this many stored pixels across need no help to be seen.
const CLEAR_CELL = 8;
// Exact squares also cover this many stored pixels around the board, which its edge has blurred.
const BLURRED_EDGE = 3;

export class Panel {
  // The TileLayer of its exact squares, if it has any.
  layer = null;
  // The scale at which those begin to replace the stored picture.
  exactFrom = Infinity;
  // Whether its board goes on beyond the picture's edge.
  overflows = false;

  constructor({camera, squares}, board, picture) {
    Object.assign(this, {camera, squares, board, picture});
    const [left, top, width, height] = camera.box;
    this.bounds = [left * picture.width, top * picture.height, (left + width) * picture.width, (top + height) * picture.height];
    // The bounds of all that it can show.
    this.reach = this.bounds;
    this.clip = squares?.clip ? new Path2D(squares.clip) : null;
  }

  toPlane({x, y}, camera = this.camera) {
    const {width, height} = this.picture;
    return pageToPlane(camera, {x: x / width, y: y / height}, height / width);
  }

  fromPlane(point, camera = this.camera) {
    const {width, height} = this.picture;
    const {x, y} = planeToPage(camera, point, height / width);
    return {x: x * width, y: y * height};
  }

  // The width of a cell in pixels, with no lens.
  get cellSize() {
    return this.camera.cell * this.picture.width;
  }

  // Returns how many pixels a step of one cell to the right takes at a position, through any lens.
  cellSizeAt(position) {
    if (!this.camera.lens) return this.cellSize;
    const [x, y] = this.toPlane(position);
    const [before, after] = [x - 0.5, x + 0.5].map((across) => this.fromPlane([across, y]));
    return Math.hypot(after.x - before.x, after.y - before.y) || this.cellSize;
  }

  reaches({x, y}) {
    const [left, top, right, bottom] = this.reach;
    return x >= left && x <= right && y >= top && y <= bottom;
  }

  // Adds the layer of exact squares, if the panel has those. `isAlone` means that it is the only one.
  addExactSquares(isAlone, onLoad) {
    const {squares, camera, board} = this;
    if (!squares || !board.owners) return;
    const storedPixel = 2 ** this.picture.finest;
    const isCovered = squares.hasOtherMarks && this.cellSize >= CLEAR_CELL * storedPixel && !camera.lens;
    // Exact squares hide whatever else was drawn there, so then they wait until that is blurred.
    if (!isCovered) this.exactFrom = (squares.hasOtherMarks || squares.hasPageMarks ? 2 : 1) / storedPixel;
    if (isAlone && !this.clip && !camera.lens) this.#reachWholeBoard();
    if (isCovered && !this.overflows) return;
    // A lens shrinks the board's edge by about this factor.
    const shrinking = camera.lens ? Math.log1p(camera.lens.span / camera.lens.core) : 1;
    const margin = Math.ceil((BLURRED_EDGE * storedPixel * Math.max(1, shrinking)) / this.cellSize);
    const coarsest = this.overflows ? 32 : this.picture.finest - 1;
    this.layer = new TileLayer(exactTiles(this, this.reach, coarsest, margin), onLoad);
  }

  // Widens `reach` to hold the game, if the camera has cut some of it off.
  #reachWholeBoard() {
    const {hull, known, diagonals} = this.board.owners;
    const [left, bottom, right, top] = hull.map((edge, i) => (i < 2 ? Math.max(edge, known[i]) : Math.min(edge, known[i]) - 1));
    const cells = [bottom, top].flatMap((y) => [[Math.max(left, diagonals[0] - y), y], [Math.min(right, diagonals[1] - y), y]]);
    cells.push(...[left, right].flatMap((x) => [[x, Math.max(bottom, diagonals[0] - x)], [x, Math.min(top, diagonals[1] - x)]]));
    const corners = cells.flatMap((cell) => this.board.cornersOf(cell)).map((point) => this.fromPlane(point));
    const xs = [this.bounds[0], this.bounds[2], ...corners.map(({x}) => x)];
    const ys = [this.bounds[1], this.bounds[3], ...corners.map(({y}) => y)];
    const reach = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
    this.overflows = left <= right && reach.some((edge, i) => Math.abs(edge - this.bounds[i]) > 1);
    if (this.overflows) this.reach = reach;
  }
}
