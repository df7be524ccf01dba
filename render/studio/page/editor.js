// The YAML tab: a text area for the scene's text, with line numbers that mark any error.

import {byId, debounced, element} from "./dom.js";
import {Gesture, refresh, setText} from "./edits.js";
import {on, state} from "./state.js";

const editor = byId("yaml");
const gutter = byId("gutter");
// A run of typing is one step to undo, and a pause starts the next.
let typing = new Gesture();
const endTypingSoon = debounced(() => (typing = new Gesture()), 900);

function showText() {
  if (editor.value !== state.text) editor.value = state.text;
  const lineCount = state.text.split("\n").length;
  while (gutter.children.length > lineCount) gutter.lastChild.remove();
  while (gutter.children.length < lineCount) gutter.append(element("div", {}, `${gutter.children.length + 1}`));
}

// Marks one line, counted from 1, as having an error. null marks none.
function markErrorLine(line) {
  editor.ariaInvalid = line !== null;
  [...gutter.children].forEach((number, index) => number.classList.toggle("wrong", index + 1 === line));
}

// Keeps the text area and the scene's text in step with each other.
export function setUpEditor() {
  on("text", showText);
  on("error line", markErrorLine);
  editor.onscroll = () => (gutter.scrollTop = editor.scrollTop);
  editor.oninput = () => {
    setText(editor.value, typing);
    endTypingSoon();
    refresh();
  };
}
