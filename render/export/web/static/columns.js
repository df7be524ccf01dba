// Unpacks the bytes and the columns of numbers that columns.py packs.

export function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

export async function unpackBytes(text) {
  const inflated = new Blob([fromBase64(text)]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}

export async function unpackColumn({count, bytes}) {
  const planes = await unpackBytes(bytes);
  const numbers = new Float64Array(count);
  let total = 0;
  for (let row = 0; row < count; row++) {
    // The codes may have more than 32 bits, so this uses no bitwise operator.
    let code = 0;
    for (let at = planes.length - count + row; at >= 0; at -= count) code = code * 256 + planes[at];
    total += code % 2 ? -(code + 1) / 2 : code / 2;
    numbers[row] = total;
  }
  return numbers;
}

// Returns a table's columns by their names, with `isWhole`, which is false if it was cut short.
export async function unpackTable({isWhole, columns}) {
  const table = {isWhole};
  for (const [name, column] of Object.entries(columns)) table[name] = await unpackColumn(column);
  return table;
}

// Returns the rows of a table that are on a cell.
export function rowsOn({x: xs, y: ys}, [x, y]) {
  const rows = [];
  for (let row = xs.indexOf(x); row >= 0; row = xs.indexOf(x, row + 1)) {
    if (ys[row] === y) rows.push(row);
  }
  return rows;
}
