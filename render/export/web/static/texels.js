// A game's squares in their colours, at every scale.
//
// A texel of level n is the mean colour of 2 ** n × 2 ** n squares. Colours are mixed in linear
// light, as render mixes them. Each is a 32-bit word that holds the bytes R, G, B and A from its
// lowest up, and 0 means that the page has nothing to draw there.

import {ArrayCache} from "./owners.js";

const FULL_LIGHT = 16383;
const LIGHT_OF_BYTE = Uint16Array.from({length: 256}, (_, byte) => {
  const value = byte / 255;
  return Math.round(FULL_LIGHT * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
});
const BYTE_OF_LIGHT = Uint8Array.from({length: FULL_LIGHT + 1}, (_, whole) => {
  const light = whole / FULL_LIGHT;
  return Math.round(255 * (light <= 0.0031308 ? light * 12.92 : 1.055 * light ** (1 / 2.4) - 0.055));
});

const toWord = (red, green, blue) => red | (green << 8) | (blue << 16) | (255 << 24);

// Returns the mean of an array of opaque colours.
export function meanColour(colours) {
  const count = colours.length;
  let red = count >> 1;
  let green = red;
  let blue = red;
  for (let i = 0; i < count; i++) {
    red += LIGHT_OF_BYTE[colours[i] & 255];
    green += LIGHT_OF_BYTE[(colours[i] >> 8) & 255];
    blue += LIGHT_OF_BYTE[(colours[i] >> 16) & 255];
  }
  return toWord(BYTE_OF_LIGHT[(red / count) | 0], BYTE_OF_LIGHT[(green / count) | 0], BYTE_OF_LIGHT[(blue / count) | 0]);
}

// Returns the next level of a square of texels.
function halved(texels, side) {
  const means = new Int32Array(texels.length / 4);
  const four = new Int32Array(4);
  for (let row = 0, to = 0; row < side; row += 2) {
    for (let at = row * side, end = at + side; at < end; at += 2) {
      const a = (four[0] = texels[at]);
      const b = (four[1] = texels[at + 1]);
      const c = (four[2] = texels[at + side]);
      const d = (four[3] = texels[at + side + 1]);
      means[to++] = a === b && a === c && a === d ? a : meanColour(four);
    }
  }
  return means;
}

export class Texels {
  #cache = new ArrayCache(96e6);

  // `colours` has [red, green, blue] for each code. The board is surrounded by `margin` empty cells.
  constructor(owners, colours, margin) {
    this.owners = owners;
    this.palette = Int32Array.from(colours, (colour) => toWord(...colour));
    const {hull, known, diagonals} = owners;
    // The cells that have a colour are inside this box, and between these two values of x + y.
    this.box = hull.map((edge, i) => (i < 2 ? Math.max(edge - margin, known[i]) : Math.min(edge + margin, known[i])));
    this.diagonals = [diagonals[0] - 2 * margin, diagonals[1] + 2 * margin];
  }

  // Resolves to the texels of a box on a level, row by row from the bottom.
  async read(level, [left, bottom, right, top]) {
    const width = right - left;
    const texels = new Int32Array(width * (top - bottom));
    const size = 2 ** level;
    const [minX, minY, maxX, maxY] = this.box.map((edge) => Math.round(edge / size));
    const inside = [Math.max(left, minX), Math.max(bottom, minY), Math.min(right, maxX), Math.min(top, maxY)];
    const numberAt = await this.owners.chunkNumbers();
    // The texels along a chunk. If a texel is wider than that, the chunk in its corner stands for it.
    const chunkLevel = Math.min(level, this.owners.level);
    const side = 2 ** (this.owners.level - chunkLevel);
    const stride = 2 ** (level - chunkLevel);
    for (let y = Math.floor(inside[1] / side) * side; y < inside[3]; y += side) {
      for (let x = Math.floor(inside[0] / side) * side; x < inside[2]; x += side) {
        const number = numberAt((x / side) * stride, (y / side) * stride);
        const code = this.owners.solidCode(number);
        const chunk = code === null && (this.#cache.get(16 * number + chunkLevel) ?? (await this.#make(number, chunkLevel)));
        for (let row = Math.max(y, inside[1]); row < Math.min(y + side, inside[3]); row++) {
          const from = Math.max(x, inside[0], Math.floor(this.diagonals[0] / size) - row - 1);
          const to = Math.min(x + side, inside[2], Math.ceil(this.diagonals[1] / size) - row + 1);
          if (from >= to) continue;
          const start = (row - bottom) * width - left;
          if (chunk) texels.set(chunk.subarray((row - y) * side + from - x, (row - y) * side + to - x), start + from);
          else texels.fill(this.palette[code], start + from, start + to);
        }
      }
    }
    return texels;
  }

  // Resolves to a chunk's texels on one level. The coarser levels are small, and are kept too.
  async #make(number, wanted) {
    const codes = await this.owners.codes(number);
    const {palette} = this;
    let texels = new Int32Array(codes.length);
    for (let i = 0; i < codes.length; i++) texels[i] = palette[codes[i]];
    let result;
    for (let level = 0; level <= this.owners.level; level++) {
      if (level > 0) texels = halved(texels, 2 ** (this.owners.level - level + 1));
      if (level === wanted) result = texels;
      if (level >= Math.min(wanted, 3)) this.#cache.set(16 * number + level, texels);
    }
    return result;
  }
}
