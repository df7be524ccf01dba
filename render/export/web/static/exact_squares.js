// A game's plain squares as tiles of any zoom, which tile_painter.js paints. This is a source for a
// TileLayer.

import {IMAGE_SIDE, makeMesh} from "./mesh.js";

// A painted image has one more pixel on each side than its tile, as an overlap.
const EXACT_TILE_SIDE = IMAGE_SIDE - 2;
// The finest level at which positions are still precise enough.
const FINEST_EXACT_LEVEL = -30;

let painter = null;
// For each panel that the painter knows, the function that takes its next tile.
const receivers = [];

function startPainter() {
  const script = new Blob([document.getElementById("tile-painter").textContent], {type: "text/javascript"});
  const worker = new Worker(URL.createObjectURL(script));
  worker.onmessage = ({data}) => receivers[data.panel](data.tile);
  return worker;
}

// `panel` is a Panel with `squares`, whose board gets a `margin` of empty cells. The tiles cover
// `bounds`, on the levels up to `coarsest`.
export function exactTiles(panel, bounds, coarsest, margin) {
  const {board, squares} = panel;
  let number = null;
  return {
    finest: FINEST_EXACT_LEVEL,
    coarsest,
    bounds,
    atOnce: 1,
    sideOf: () => EXACT_TILE_SIDE,
    async load(level, column, row) {
      painter ??= startPainter();
      if (number === null) {
        number = receivers.push(null) - 1;
        painter.postMessage({panel: number, owners: board.owners.packed, colours: squares.colours, margin, isHexagonal: board.isHexagonal});
      }
      const [left, top] = [column, row].map((index) => index * EXACT_TILE_SIDE - 1);
      const positionAt = (x, y) => board.positionOf(panel.toPlane({x: (left + x) * 2 ** level, y: (top + y) * 2 ** level}));
      painter.postMessage({panel: number, mesh: makeMesh(positionAt)});
      const tile = await new Promise((resolve) => (receivers[number] = resolve));
      return {...tile, left, top};
    },
  };
}
