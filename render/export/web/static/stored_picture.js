// The tiles that render drew, as stored_picture.py packs them. This is a source for a TileLayer.

import {fromBase64} from "./columns.js";

// `poster` is the page's own image of the whole picture, which is the coarsest level.
export function storedTiles({width, height, side, overlap, finest, coarsest, levels, images}, poster) {
  const whole = {image: poster, left: 0, top: 0};
  return {
    finest,
    coarsest,
    bounds: [0, 0, width, height],
    atOnce: 4,
    sideOf: (level) => (level === coarsest ? Math.max(poster.naturalWidth, poster.naturalHeight) : side),
    fallback: (level) => (level === coarsest ? whole : null),
    async load(level, column, row) {
      if (level === coarsest) return whole;
      const {columns, tiles} = levels[level];
      const file = new Blob([fromBase64(images[tiles[row * columns + column]])], {type: "image/webp"});
      const [left, top] = [column, row].map((index) => Math.max(0, index * side - overlap));
      return {image: await createImageBitmap(file), left, top};
    },
  };
}
