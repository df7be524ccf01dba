// Indenting in the YAML tab: what Tab, Shift+Tab and Enter do to a text area.

import {replaceRange} from "./text_changes.js";
import {indentOf, tokenize} from "./yaml_tokens.js";

const INDENT = "  ";

const lineStart = (text, offset) => text.slice(0, offset).lastIndexOf("\n") + 1;

// Moves the lines that the selection touches one level in, or out if `isOutwards`.
export function shiftLines(area, isOutwards) {
  const {value, selectionStart: start, selectionEnd: end} = area;
  const first = lineStart(value, start);
  // A selection that ends at the start of a line does not touch that line.
  const last = `${value}\n`.indexOf("\n", Math.max(start, end - 1));
  const lines = value.slice(first, last).split("\n");
  const shifted = lines.map((line) => {
    if (isOutwards) return line.slice(Math.min(indentOf(line), INDENT.length));
    return line || lines.length === 1 ? INDENT + line : line;
  });
  const words = shifted.join("\n");
  const newStart = start === first && end > start ? first : start + shifted[0].length - lines[0].length;
  const newEnd = end + words.length - (last - first);
  replaceRange(area, first, last, words, [Math.max(first, newStart), Math.max(first, newEnd)]);
}

// Returns what a new line starts with, after a line that has these words.
function nextLineStart(line) {
  const tokens = tokenize(line)[0].filter(({type}) => type !== "space" && type !== "comment");
  const key = tokens.find(({type}) => type === "key");
  const isInBrackets = key && tokens.some(({type, column}) => type === "open" && column < key.column);
  const margin = " ".repeat(key && !isInBrackets ? key.column : indentOf(line));
  return ["colon", "open", "block"].includes(tokens.at(-1)?.type) ? margin + INDENT : margin;
}

// Starts a new line under the present key, or a level further in if that key opens a block.
export function breakLine(area) {
  const {value, selectionStart: start, selectionEnd: end} = area;
  replaceRange(area, start, end, `\n${nextLineStart(value.slice(lineStart(value, start), start))}`);
}
