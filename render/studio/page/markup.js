// The buttons under a text's words that make the selected ones bold, italic, coloured and so on.

import {element} from "./dom.js";

// Each puts `before` and `after` round the selected words, or round its sample if there are none.
const STYLES = {
  bold: {text: "B", help: "Bold", before: "**", after: "**", sample: "bold"},
  italic: {text: "I", help: "Italic", before: "*", after: "*", sample: "italic"},
  colour: {text: "A", help: "Another colour", before: "[", after: "](#e0452f)", sample: "colour"},
  mathematics: {text: "∑", help: "Mathematics, in TeX", before: "$", after: "$", sample: "x^2"},
  list: {text: "•", help: "An item of a list", before: "\n- ", after: "", sample: "item"},
};

// Puts a backslash before each character that markup would read, and keeps the selection on its words.
function escapeMarkup(box) {
  const escaped = (words) => words.replace(/[*$]|\](?=\()|\\(?=\p{P}|\p{S})/gu, "\\$&");
  const {value, selectionStart: start, selectionEnd: end} = box;
  box.value = escaped(value);
  box.setSelectionRange(escaped(value.slice(0, start)).length, escaped(value.slice(0, end)).length);
}

function applyStyle(box, {before, after, sample}) {
  // A marker must touch its words, so any spaces at the ends of the selection stay outside.
  const selected = box.value.slice(box.selectionStart, box.selectionEnd);
  const start = box.selectionStart + selected.length - selected.trimStart().length;
  const words = selected.trim() || sample;
  const opening = start === 0 || box.value[start - 1] === "\n" ? before.trimStart() : before;
  box.focus();
  box.setRangeText(opening + words + after, start, start + selected.trim().length);
  box.setSelectionRange(start + opening.length, start + opening.length + words.length);
  box.dispatchEvent(new Event("input"));
}

// Makes the row of buttons for a text area. The first press turns markup on, and keeps the words that
// are there looking as they did. `turnOnMarkup` resolves once the scene has that change.
export function markupButtons(box, {hasMarkup, turnOnMarkup}) {
  let isTurningOn = false;
  async function press(style) {
    if (isTurningOn || hasMarkup()) return applyStyle(box, style);
    isTurningOn = true;
    escapeMarkup(box);
    applyStyle(box, style);
    await turnOnMarkup();
    isTurningOn = false;
  }
  const buttons = Object.entries(STYLES).map(([name, style]) => {
    const onclick = () => press(style);
    return element("button", {name, className: "small", title: style.help, ariaLabel: style.help, onclick}, style.text);
  });
  return element("div", {className: "markup"}, ...buttons);
}
