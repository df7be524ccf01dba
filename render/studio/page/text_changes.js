// Compares versions of a text, and changes a text area as typing would.

// Returns how many items two strings or lists share at their start, and then at their end.
export function sharedEnds(before, after) {
  const most = Math.min(before.length, after.length);
  let head = 0;
  while (head < most && before[head] === after[head]) head += 1;
  let tail = 0;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  return {head, tail};
}

// Returns a text as a text area holds it, which is with every line end as "\n".
export const asShown = (text) => text.replace(/\r\n?/g, "\n");

// Returns what a text area now holds, with the line ends of the text that it was given. A new line
// gets the end of the line that it was split from.
export function withLineEnds(original, edited) {
  const ends = original.match(/\r\n?|\n/g) ?? [];
  const before = asShown(original).split("\n");
  const after = edited.split("\n");
  const {head, tail} = sharedEnds(before, after);
  function endOf(line) {
    if (line === after.length - 1) return "";
    const isInTail = line >= after.length - tail;
    const changed = Math.min(line, Math.max(head, before.length - tail - 1));
    return ends[isInTail ? line + before.length - after.length : changed] ?? ends.at(-1) ?? "\n";
  }
  return after.map((text, line) => text + endOf(line)).join("");
}

// Replaces a range of a text area, and tells its listeners. `selection` is [start, end] afterwards,
// and is by default a caret after the new words.
export function replaceRange(area, start, end, words, selection = null) {
  area.dispatchEvent(new InputEvent("beforeinput"));
  area.setRangeText(words, start, end, "end");
  if (selection) area.setSelectionRange(...selection);
  area.dispatchEvent(new InputEvent("input"));
}

// Returns the line and the column of a place in a text, both counted from 0.
export function positionOf(text, offset) {
  const lines = text.slice(0, offset).split("\n");
  return {line: lines.length - 1, column: lines.at(-1).length};
}
