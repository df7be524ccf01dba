// Draws an image pyramid on a canvas, as a map does, and loads the tiles that it lacks.
//
// Positions are in the picture's own pixels. On level n, a pixel of a tile covers 2 ** n of those,
// so a negative level is finer than the picture. While a tile loads, part of a coarser one stands
// in for it, and as a zoom nears the next level, that one fades in. So nothing flashes or jumps.
//
// A frame is {left, top, scale, width, height, isRough}: the position at the canvas's top left
// corner, the canvas's pixels for each of the picture's, the canvas's size, and whether to save time
// by neither filtering the tiles nor mixing two levels.

// The part of each doubling of the zoom in which two levels are mixed.
const BLEND = 0.25;
// This many tiles are kept that are not in view.
const SPARE_TILES = 96;

export class TileLayer {
  // By "level/column/row", with the one that was used longest ago first.
  #tiles = new Map();
  #loading = new Set();
  #wanted = [];

  // `source` has:
  //   finest, coarsest          its range of levels;
  //   bounds                    [left, top, right, bottom];
  //   sideOf(level)             the side of a tile in its own pixels, without any overlap;
  //   load(level, column, row)  which resolves to {image, left, top}, with the position of the image
  //                             in the level's pixels. A flat tile may have a `colour` in place of
  //                             its image, and an empty one neither. A tile may say that it `isOpaque`;
  //   fallback(level)           optionally, a tile that covers a whole level and needs no loading;
  //   atOnce                    how many loads may run together.
  constructor(source, onLoad) {
    this.source = source;
    this.onLoad = onLoad;
  }

  get isBusy() {
    return this.#loading.size > 0;
  }

  // Draws the layer, and starts loading what would improve it.
  draw(context, frame, opacity = 1) {
    const {level, blend} = this.#levelFor(frame);
    this.#drawLevel(context, frame, level, opacity);
    if (blend > 0 && !frame.isRough) this.#drawLevel(context, frame, level + 1, opacity * blend);
    // A few coarse tiles cover the view soonest, and are also ready for a pan or a zoom out.
    const levels = [level + 2, level, level + 1, level + 4].filter((other) => other <= this.source.coarsest);
    this.#want(levels.flatMap((other) => this.#placesIn(frame, other)));
  }

  // Returns whether drawing the layer now would hide all that is under it in a frame.
  covers(frame) {
    const [left, top, right, bottom] = this.source.bounds;
    const isInside = frame.left >= left && frame.left + frame.width / frame.scale <= right
      && frame.top >= top && frame.top + frame.height / frame.scale <= bottom;
    return isInside && this.#placesIn(frame, this.#levelFor(frame).level).every((place) => this.#bestFor(place).isOpaque);
  }

  // Stops loading, for a layer that is out of sight.
  rest() {
    this.#wanted = [];
  }

  // Returns the level to draw, and how strongly the next coarser one shows over it, if above 0.
  #levelFor({scale}) {
    const ideal = Math.max(this.source.finest, Math.min(this.source.coarsest, -Math.log2(scale) + 1e-9));
    const level = Math.floor(ideal);
    return {level, blend: (ideal - level - 1) / BLEND + 1};
  }

  // Returns the tiles of a level that are in a frame, from its middle outwards.
  #placesIn({left, top, scale, width, height}, level) {
    const side = this.source.sideOf(level) * 2 ** level;
    const [minX, minY, maxX, maxY] = this.source.bounds;
    const places = [];
    for (let row = Math.floor(Math.max(top, minY) / side); row * side < Math.min(top + height / scale, maxY); row++) {
      for (let column = Math.floor(Math.max(left, minX) / side); column * side < Math.min(left + width / scale, maxX); column++) {
        const distance = Math.hypot(((column + 0.5) * side - left) * scale - width / 2, ((row + 0.5) * side - top) * scale - height / 2);
        places.push({level, column, row, side, distance, key: `${level}/${column}/${row}`});
      }
    }
    return places.sort((a, b) => a.distance - b.distance);
  }

  // Returns the finest loaded tile that covers a place, and its level.
  #bestFor(place) {
    for (let level = place.level; level <= this.source.coarsest; level++) {
      const side = this.source.sideOf(level) * 2 ** level;
      const [column, row] = [place.column, place.row].map((index) => Math.floor(((index + 0.5) * place.side) / side));
      const tile = this.#tiles.get(`${level}/${column}/${row}`) ?? this.source.fallback?.(level);
      if (tile) return {...tile, level};
    }
    return {};
  }

  #drawLevel(context, frame, level, opacity) {
    const [minX, minY, maxX, maxY] = this.source.bounds;
    context.globalAlpha = opacity;
    context.imageSmoothingEnabled = !frame.isRough;
    for (const place of this.#placesIn(frame, level)) {
      const tile = this.#bestFor(place);
      if (!tile.image && !tile.colour) continue;
      // Returns a tile's extent along one axis, on the canvas and then in its image. On the canvas
      // it is whole pixels, so that no hairline shows between tiles.
      const extent = (index, min, max, frameStart, canvasSize, imageStart) => {
        const onCanvas = [Math.max(min, index * place.side), Math.min(max, (index + 1) * place.side)]
          .map((edge) => Math.max(0, Math.min(canvasSize, Math.round((edge - frameStart) * frame.scale))));
        const inImage = onCanvas.map((edge) => (edge / frame.scale + frameStart) / 2 ** tile.level - imageStart);
        return [onCanvas[0], onCanvas[1] - onCanvas[0], inImage[0], inImage[1] - inImage[0]];
      };
      const [x, width, imageX, imageWidth] = extent(place.column, minX, maxX, frame.left, frame.width, tile.left);
      const [y, height, imageY, imageHeight] = extent(place.row, minY, maxY, frame.top, frame.height, tile.top);
      if (tile.colour) {
        context.fillStyle = tile.colour;
        context.fillRect(x, y, width, height);
      } else if (width && height) {
        // Bilinear filtering skips pixels once an image is shrunk to under half its size.
        context.imageSmoothingQuality = imageWidth > 2.01 * width ? "medium" : "low";
        context.drawImage(tile.image, imageX, imageY, imageWidth, imageHeight, x, y, width, height);
      }
    }
    context.globalAlpha = 1;
  }

  #want(places) {
    this.#wanted = [];
    for (const place of places) {
      const tile = this.#tiles.get(place.key);
      if (this.#tiles.delete(place.key)) this.#tiles.set(place.key, tile);
      else if (!this.#loading.has(place.key)) this.#wanted.push(place);
    }
    for (const [key, tile] of this.#tiles) {
      if (this.#tiles.size <= places.length + SPARE_TILES) break;
      this.#tiles.delete(key);
      tile.image?.close?.();
    }
    this.#loadMore();
  }

  #loadMore() {
    while (this.#wanted.length && this.#loading.size < this.source.atOnce) this.#load(this.#wanted.shift());
  }

  async #load({level, column, row, key}) {
    this.#loading.add(key);
    try {
      this.#tiles.set(key, await this.source.load(level, column, row));
    } finally {
      this.#loading.delete(key);
    }
    this.#loadMore();
    this.onLoad();
  }
}
