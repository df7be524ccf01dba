// Compares versions of a text, and changes a text area as typing would.

// Returns how many characters two strings share at their start, and then at their end.
export function sharedEnds(before, after) {
  const most = Math.min(before.length, after.length);
  let head = 0;
  while (head < most && before[head] === after[head]) head += 1;
  let tail = 0;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  return {head, tail};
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
