// Finds the square that a reader has typed, by its label or by its coordinates.

const PAIR = /^\(?\s*([-+]?\d+)\s*,\s*([-+]?\d+)\s*\)?$/;
// This looks like a pair too, but is a label such as 2,084.
const THOUSANDS = /^[-+]?[1-9]\d{0,2},\d{3}$/;
const LABEL = /^[-+]?\d+(\.\d+)?(e\d+)?$/i;

// Resolves to the square's `cell` and `label`, or else to a `refusal` to show to the reader.
export async function findSquare(typed, board) {
  const text = typed.trim().replaceAll("−", "-");
  const pair = THOUSANDS.test(text) ? null : text.match(PAIR);
  return pair ? findByCell(pair.slice(1).map(Number), board) : findByLabel(text, board);
}

async function findByCell(cell, board) {
  const square = await board.describe(cell);
  return square ? {cell, label: square.label} : {refusal: `This board has no square at (${cell.join(", ")}).`};
}

async function findByLabel(text, board) {
  const digits = text.replaceAll(/[\s,_']/g, "");
  const label = LABEL.test(digits) ? Number(digits) : NaN;
  if (!Number.isInteger(label)) return {refusal: "Type a label such as 100, or coordinates such as (3, 4)."};
  const cell = Number.isSafeInteger(label) ? await board.cellOf(label) : null;
  return cell ? {cell, label} : {refusal: `No square of this board has the label ${digits}.`};
}
