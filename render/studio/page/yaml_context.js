// Finds where the caret is in the structure of a YAML text.
//
// The answer is a list of frames, one for each mapping and list around the caret, outermost first.
// A mapping's frame has `values`, the scalar under each of its keys, and `key`, the one that leads
// to the caret. The innermost has no `key` if a key is what is being typed.

import {tokenize} from "./yaml_tokens.js";

// Stands in for the word that is being typed, so that even an empty one makes a token.
const CARET = "\u0001";

const newFrame = (isList, column) => ({isList, column, key: null, values: new Map()});
const isFlow = (frame) => frame?.column === null;

// Leaves the frame of a key or a dash at this column on top, opening that frame if it is new.
function enterBlock(frames, isList, column) {
  // A list may be indented no further than its own key.
  const hasEnded = (frame) => isFlow(frame) || frame.column > column || (frame.column === column && frame.isList && !isList);
  while (frames.length && hasEnded(frames.at(-1))) frames.pop();
  const top = frames.at(-1);
  if (top?.column !== column || top.isList !== isList) frames.push(newFrame(isList, column));
}

function follow(frames, {type, text, column}) {
  if (type === "dash" && !isFlow(frames.at(-1))) enterBlock(frames, true, column);
  if (type === "key" && (!isFlow(frames.at(-1)) || column === 0)) enterBlock(frames, false, column);
  if (type === "open") frames.push(newFrame(text === "[", null));
  const top = frames.at(-1);
  if (type === "close" && isFlow(top)) frames.pop();
  if (!top || top.isList) return;
  if (type === "comma") top.key = null;
  if (type === "key") top.key = text;
  if (["key", "word", "constant"].includes(type) && top.key) top.values.set(top.key, type === "key" ? "" : text);
}

// Returns {frames, isItem} for the word from `start` to `end` of a text, or null in a comment or a
// string. `isItem` is true right after a dash, where either a key or a lone value may follow.
export function contextAt(text, start, end) {
  const frames = [];
  let context = null;
  for (const line of tokenize(text.slice(0, start) + CARET + text.slice(end))) {
    const tokens = line.filter(({type}) => type !== "space");
    tokens.forEach((token, index) => {
      if (token.text !== CARET || !["word", "key"].includes(token.type)) return follow(frames, token);
      const before = tokens[index - 1]?.type;
      const startsEntry = !frames.length || (!isFlow(frames.at(-1)) && before !== "colon");
      if (startsEntry) enterBlock(frames, false, token.column);
      if (startsEntry || token.type === "key") frames.at(-1).key = null;
      // The copies keep their keys, and share their values with the lines that follow.
      context = {frames: frames.map((frame) => ({...frame})), isItem: before === "dash"};
    });
  }
  return context;
}
