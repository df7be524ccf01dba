// The YAML tab.

import {byId, debounced, element} from "./dom.js";
import {Gesture, refresh, setText} from "./editing.js";
import {on, state} from "./state.js";

const editor = byId("yaml");
const gutter = byId("gutter");
let typing = new Gesture();
const endTypingSoon = debounced(() => (typing = new Gesture()), 900);

function showText() {
  if (editor.value !== state.text) editor.value = state.text;
  const lines = state.text.split("\n").length;
  while (gutter.children.length > lines) gutter.lastChild.remove();
  while (gutter.children.length < lines) gutter.append(element("div", {}, `${gutter.children.length + 1}`));
}

function markLine(line) {
  editor.ariaInvalid = line !== null;
  [...gutter.children].forEach((number, index) => number.classList.toggle("wrong", index + 1 === line));
}

export function setUpEditor() {
  on("text", showText);
  on("wrong line", markLine);
  editor.onscroll = () => (gutter.scrollTop = editor.scrollTop);
  editor.oninput = () => {
    setText(editor.value, typing);
    endTypingSoon();
    refresh();
  };
}
