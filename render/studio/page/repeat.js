// The preview of a seamless tile: the picture, repeated three times each way.

import {byId, element} from "./dom.js";
import {on} from "./state.js";

const TILES = 3;
const LONGER_SIDE = 720;
// For each value of `canvas.wrap`, the fraction of its height by which the next column is shifted.
const DROPS = {true: 0, "half-drop": 0.5};

const canvas = element("canvas", {id: "repeat", role: "img", ariaLabel: "The picture, repeated as tiles"});
let drop;

function drawTiles() {
  const picture = byId("picture");
  if (drop === undefined || !picture.naturalWidth) return;
  const scale = LONGER_SIDE / TILES / Math.max(picture.naturalWidth, picture.naturalHeight);
  // Tiles lie on whole pixels, or else the preview itself would have seams.
  const [width, height] = [picture.naturalWidth, picture.naturalHeight].map((side) => 2 * Math.ceil((side * scale) / 2));
  Object.assign(canvas, {width: TILES * width, height: TILES * height});
  const tile = new OffscreenCanvas(width, height);
  Object.assign(tile.getContext("2d"), {imageSmoothingQuality: "high"}).drawImage(picture, 0, 0, width, height);
  const context = canvas.getContext("2d");
  for (let column = 0; column < TILES; column++) {
    const shift = column % 2 ? 0 : drop;
    for (let row = 0; row <= TILES; row++) context.drawImage(tile, column * width, (row - shift) * height);
  }
}

on("picture", () => {
  if (canvas.isConnected) drawTiles();
});

// Returns the view of the preview, for the control of `canvas.wrap`. It shows only if that is on.
export function repeatView() {
  function update({text}) {
    drop = DROPS[text];
    canvas.hidden = drop === undefined;
    drawTiles();
  }
  return {node: canvas, update};
}
