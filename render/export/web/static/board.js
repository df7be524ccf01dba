// A board, as boards.py packs it: where its cells are, their labels, and what happened on each.

import {rowsOn, unpackTable} from "./columns.js";
import {nearestHexagon} from "./hexagons.js";
import {makeLabelling} from "./labels.js";
import {Owners, boxHolds} from "./owners.js";

export class Board {
  #packed;
  #labelling = null;
  #steps = null;

  constructor(packed) {
    this.#packed = packed;
    this.isHexagonal = packed.lattice.skew > 0;
    this.players = packed.players;
    this.owners = packed.owners && new Owners(packed.owners);
  }

  // Returns the point of the plane at the centre of a cell.
  centerOf([x, y]) {
    const {skew, rowHeight} = this.#packed.lattice;
    return [x + (skew * y) / 2, y * rowHeight];
  }

  // Returns a point of the plane in cell coordinates, without rounding it.
  positionOf([x, y]) {
    const {skew, rowHeight} = this.#packed.lattice;
    return [x - (skew * y) / rowHeight / 2, y / rowHeight];
  }

  cellAt(point) {
    const position = this.positionOf(point);
    return this.isHexagonal ? nearestHexagon(...position) : position.map(Math.round);
  }

  cornersOf(cell) {
    const [x, y] = this.centerOf(cell);
    return this.#packed.corners.map(([across, up]) => [x + across, y + up]);
  }

  #holds([x, y]) {
    const [left, , right] = this.#packed.bounds;
    return boxHolds(this.#packed.bounds, [x, y]) && (!this.isHexagonal || (x + y >= left && x + y < right));
  }

  #labels() {
    return (this.#labelling ??= makeLabelling(this.#packed.labels, this.#packed.first));
  }

  // Resolves to the cell that has a label, or to null if no square of the board has it.
  async cellOf(label) {
    const cell = (await this.#labels()).cellOf(label);
    return cell && this.#holds(cell) ? cell : null;
  }

  // Resolves to null for a cell that is off the board. A square has its `label`, and whichever are
  // known of its `player`, its `value`, the `steps` that were made onto it, and why it is `vacant`.
  async describe(cell) {
    const label = this.#holds(cell) ? (await this.#labels()).labelOf(cell) : null;
    if (!Number.isSafeInteger(label)) return null;
    const vacant = this.#packed.isWalk ? "not visited" : "empty";
    if (this.#packed.steps) {
      const table = await (this.#steps ??= unpackTable(this.#packed.steps));
      const steps = rowsOn(table, cell);
      if (!steps.length) return table.isWhole ? {label, vacant} : {label};
      return {label, steps, player: this.players[table.player?.[steps[0]]], value: table.value?.[steps[0]]};
    }
    const code = await this.owners.codeAt(cell);
    return code === 0 ? {label, vacant} : {label, player: this.players[code - 1]};
  }
}
