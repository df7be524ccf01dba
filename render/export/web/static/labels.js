// Converts between a board's cells and their labels, as the labellings in the package sim do.
//
// A cell is [x, y]. A labelling has `labelOf(cell)` and `cellOf(label)`. Each gives null for none.

import {rowsOn, unpackTable} from "./columns.js";

// The rings of sim/numberings.py, which explains the columns of `sides`.
function ringLabelling({sides: rows}, first) {
  const [perimeter, isOpen] = rows[0].slice(-2);
  const sides = rows.map(([x, y, stepX, stepY, length, before, normalX, normalY, alongX, alongY]) => (
    {x, y, stepX, stepY, length, before, normalX, normalY, alongX, alongY}
  ));
  // The index of a ring's first corner. On a closed ring, that corner is really the last cell.
  const startOf = (ring) => isOpen * ring + perimeter * ((ring * (ring - 1)) / 2);
  return {
    labelOf([x, y]) {
      const rings = sides.map((side) => side.normalX * x + side.normalY * y);
      const ring = Math.max(...rings);
      const side = sides[rings.indexOf(ring)];
      const position = ring * side.before + (x - ring * side.x) * side.alongX + (y - ring * side.y) * side.alongY;
      if (isOpen && (position < 0 || position > perimeter * ring)) return null;
      return first + startOf(ring) + (isOpen ? position : position || perimeter * ring);
    },
    cellOf(label) {
      const index = label - first;
      if (index < 0) return null;
      let ring = Math.max(0, Math.floor(Math.sqrt((2 * index) / perimeter)) - 2);
      while (startOf(ring) + perimeter * ring < index) ring++;
      const position = index - startOf(ring);
      const side = sides.find(({before, length}) => position <= ring * (before + length));
      const steps = position - ring * side.before;
      return [ring * side.x + steps * side.stepX, ring * side.y + steps * side.stepY];
    },
  };
}

// The curve of sim/hilbert.py, in a square whose labels are all exact in floating point.
function hilbertLabelling(_, first) {
  const fullSide = 4 ** 13;
  // Mirrors a cell of a quarter, which is `side` across, as the curve is mirrored there.
  function mirrored([x, y], side, isRight, isUp) {
    if (isUp) return [x, y];
    return isRight ? [side - 1 - y, side - 1 - x] : [y, x];
  }
  return {
    labelOf(cell) {
      if (cell.some((along) => along < 0 || along >= fullSide)) return null;
      let index = 0;
      for (let side = fullSide / 2; side >= 1; side /= 2) {
        const [isRight, isUp] = cell.map((along) => Number(along >= side));
        index = 4 * index + ((3 * isRight) ^ isUp);
        cell = mirrored(cell.map((along) => along % side), side, isRight, isUp);
      }
      return first + index;
    },
    cellOf(label) {
      let index = label - first;
      if (index < 0 || index >= fullSide ** 2) return null;
      let cell = [0, 0];
      for (let side = 1; side < fullSide; side *= 2) {
        const isRight = (index % 4) >> 1;
        const isUp = (index % 2) ^ isRight;
        const [x, y] = mirrored(cell, side, isRight, isUp);
        cell = [x + isRight * side, y + isUp * side];
        index = Math.floor(index / 4);
      }
      return cell;
    },
  };
}

async function tableLabelling({table: packed}) {
  const table = await unpackTable(packed);
  return {
    labelOf: (cell) => table.label[rowsOn(table, cell)[0]] ?? null,
    cellOf(label) {
      const row = table.label.indexOf(label);
      return row < 0 ? null : [table.x[row], table.y[row]];
    },
  };
}

const LABELLINGS = {rings: ringLabelling, hilbert: hilbertLabelling, table: tableLabelling};

export const makeLabelling = async (labels, first) => LABELLINGS[labels.kind](labels, first);
