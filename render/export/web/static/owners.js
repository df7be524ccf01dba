// Reads the owner of any square of a game, from the chunks that owners.py packs.
//
// A box is [left, bottom, right, top], and excludes its right and top. A square's code is 0 if it
// is empty, and otherwise its faction + 1.

import {unpackBytes, unpackColumn} from "./columns.js";

export const boxHolds = ([left, bottom, right, top], [x, y]) => x >= left && x < right && y >= bottom && y < top;

// Remembers the arrays that were used most recently, up to a number of bytes.
export class ArrayCache {
  #arrays = new Map();
  #room;

  constructor(mostBytes) {
    this.#room = mostBytes;
  }

  get(key) {
    const array = this.#arrays.get(key);
    if (this.#arrays.delete(key)) this.#arrays.set(key, array);
    return array;
  }

  set(key, array) {
    if (this.#arrays.has(key)) return;
    this.#arrays.set(key, array);
    this.#room -= array.byteLength;
    for (const [oldKey, old] of this.#arrays) {
      if (this.#room >= 0) break;
      this.#arrays.delete(oldKey);
      this.#room += old.byteLength;
    }
  }
}

export class Owners {
  #cache = new ArrayCache(32e6);
  #index = null;

  constructor(packed) {
    this.packed = packed;
    // A chunk is 2 ** level squares a side.
    this.level = packed.level;
    // The chunks that the page holds, and the cells that the whole game covers.
    this.box = packed.box;
    this.hull = packed.hull;
    this.diagonals = packed.diagonals;
  }

  // The cells whose owners are known. Where the game ends inside them, they go on without end.
  get known() {
    const edges = this.box.map((edge) => edge * 2 ** this.level);
    const outwards = [-1, -1, 1, 1];
    return edges.map((edge, i) => (outwards[i] * (edge - this.hull[i]) >= 0 ? outwards[i] * Infinity : edge));
  }

  // Resolves to a function that gives the number of the chunk at a place, or -1 outside `box`.
  async chunkNumbers() {
    const index = await (this.#index ??= unpackColumn(this.packed.index));
    const [left, bottom, right] = this.box;
    return (x, y) => (boxHolds(this.box, [x, y]) ? index[(y - bottom) * (right - left) + x - left] : -1);
  }

  // Returns the one code of a solid chunk, or null for any other.
  solidCode(number) {
    const chunk = this.packed.chunks[number] ?? 0;
    return typeof chunk === "number" ? chunk : null;
  }

  // Resolves to the codes of a chunk that is not solid, row by row from the bottom.
  async codes(number) {
    const codes = this.#cache.get(number) ?? (await unpackBytes(this.packed.chunks[number]));
    this.#cache.set(number, codes);
    return codes;
  }

  // Resolves to the code of one cell, or to null if the page does not hold it.
  async codeAt(cell) {
    if (!boxHolds(this.known, cell)) return null;
    const side = 2 ** this.level;
    const number = (await this.chunkNumbers())(...cell.map((along) => Math.floor(along / side)));
    const [x, y] = cell.map((along) => along & (side - 1));
    return this.solidCode(number) ?? (await this.codes(number))[y * side + x];
  }
}
