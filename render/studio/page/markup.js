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

// Makes the row of buttons for a text area. `turnOnMarkup` is called before each change.
export function markupButtons(box, turnOnMarkup) {
  const buttons = Object.entries(STYLES).map(([name, style]) => {
    const onclick = () => {
      turnOnMarkup();
      applyStyle(box, style);
    };
    return element("button", {name, className: "small", title: style.help, ariaLabel: style.help, onclick}, style.text);
  });
  return element("div", {className: "markup"}, ...buttons);
}
