// Draws the YAML tab's text in colour, with its line numbers and the line of any error.
// The text area lies exactly over it, and shows only the caret and the selection.

import {byId, element} from "./dom.js";
import {tokenize} from "./yaml_tokens.js";

const lines = byId("coloured");
const gutter = byId("gutter");
// The JSON of the tokens of each line that is drawn.
let drawn = [];

function lineElement(tokens) {
  return element("div", {}, ...tokens.map(({type, text}) => element("span", {className: `yaml-${type}`}, text)));
}

// Draws a text. `errorLine` counts from 1, and is null if there is no error.
export function drawText(text, errorLine) {
  const tokens = tokenize(text);
  const wanted = tokens.map((line) => JSON.stringify(line));
  for (const parent of [lines, gutter]) {
    while (parent.children.length > wanted.length) parent.lastChild.remove();
    while (parent.children.length < wanted.length) parent.append(element("div", {}, `${parent.children.length + 1}`));
  }
  // An error at the end of the text may be reported on a line after the last.
  const wrongIndex = errorLine === null ? -1 : Math.min(errorLine, wanted.length) - 1;
  const numbers = [...gutter.children];
  [...lines.children].forEach((old, index) => {
    const line = wanted[index] === drawn[index] ? old : lineElement(tokens[index]);
    if (line !== old) old.replaceWith(line);
    for (const node of [line, numbers[index]]) node.classList.toggle("wrong", index === wrongIndex);
  });
  drawn = wanted;
}
