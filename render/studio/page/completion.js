// The list of suggestions that opens under the caret in the YAML tab.

import {byId, clamp, element} from "./dom.js";
import {ask} from "./server.js";
import {suggest} from "./suggestions.js";
import {replaceRange} from "./text_changes.js";
import {contextAt} from "./yaml_context.js";

const area = byId("yaml");
const popup = byId("completion");
const list = byId("suggestions");
// The scene's JSON Schema, once the YAML tab has been opened, and the request for it.
let schema = null;
let schemaRequest = null;
// What the open list offers, the index of the highlighted one, and the range that it would replace.
let suggestions = [];
let highlighted = 0;
let range;

// Fetches the schema, unless it is here already.
export async function loadSchema() {
  schemaRequest ??= ask("schema").catch(() => (schemaRequest = null));
  schema = await schemaRequest;
}

// Closes the list.
export function closeSuggestions() {
  popup.hidden = true;
  area.removeAttribute("aria-activedescendant");
}

function highlight(index) {
  highlighted = (index + suggestions.length) % suggestions.length;
  [...list.children].forEach((option, place) => (option.ariaSelected = place === highlighted));
  list.children[highlighted].scrollIntoView({block: "nearest"});
  area.setAttribute("aria-activedescendant", list.children[highlighted].id);
  byId("suggestion-about").textContent = suggestions[highlighted].about;
}

// Puts the list under the caret, or above it if there is more room there.
function place() {
  const caret = byId("caret").getBoundingClientRect();
  const bottom = visualViewport.offsetTop + visualViewport.height;
  const fitsBelow = caret.bottom + popup.offsetHeight < bottom || caret.top < popup.offsetHeight;
  popup.style.left = `${clamp(caret.left - 24, 4, innerWidth - popup.offsetWidth - 4)}px`;
  popup.style.top = fitsBelow ? `${caret.bottom + 2}px` : "";
  popup.style.bottom = fitsBelow ? "" : `${innerHeight - caret.top + 2}px`;
}

// Opens the list for the word at the caret, and returns whether there is anything in it. Unless the
// user asked for it, it stays shut for a word that is complete, so that Enter starts a new line.
export function openSuggestions(isAskedFor = false) {
  const {value, selectionEnd: caret} = area;
  const typed = value.slice(Math.max(0, caret - 200), caret).match(/(\w[\w.-]*)?$/)[0];
  range = [caret - typed.length, caret + value.slice(caret).match(/^[\w-]*/)[0].length];
  const context = schema && contextAt(value, ...range);
  suggestions = context?.frames.length ? suggest(schema, context, typed) : [];
  const isComplete = suggestions.some(({word, isKey}) => word === typed && !isKey);
  closeSuggestions();
  if (!suggestions.length || (isComplete && !isAskedFor)) return false;
  const option = ({word}, index) => element("li", {id: `suggestion-${index}`, role: "option", onclick: () => accept(index)}, word);
  list.replaceChildren(...suggestions.map(option));
  popup.hidden = false;
  highlight(0);
  place();
  return true;
}

function accept(index) {
  const {word, isKey} = suggestions[index];
  const needsColon = isKey && area.value[range[1]] !== ":";
  replaceRange(area, ...range, needsColon ? `${word}: ` : word);
  closeSuggestions();
}

// Handles a key that is meant for the open list, and returns whether it was.
export function handleSuggestionKey({key, shiftKey}) {
  const action = {
    ArrowDown: () => highlight(highlighted + 1),
    ArrowUp: () => highlight(highlighted - 1),
    Enter: () => accept(highlighted),
    Tab: () => accept(highlighted),
    Escape: closeSuggestions,
  }[key];
  if (popup.hidden || shiftKey || !action) return false;
  action();
  return true;
}

// Opens the list as the user types a word, and closes it when the caret goes elsewhere.
export function setUpCompletion() {
  area.addEventListener("input", async ({inputType, data}) => {
    const isTypingWord = (data?.length === 1 || inputType === "insertCompositionText") && /[\w.]$/.test(data);
    const isCorrecting = inputType === "deleteContentBackward" && !popup.hidden;
    if (!isTypingWord && !isCorrecting) return closeSuggestions();
    const {value} = area;
    if (!schema) await loadSchema();
    if (area.value === value && document.activeElement === area) openSuggestions();
  });
  area.addEventListener("keydown", ({key}) => /^(Arrow[LR]|Home|End|Page)/.test(key) && closeSuggestions());
  area.addEventListener("pointerdown", closeSuggestions);
  area.addEventListener("blur", closeSuggestions);
  byId("code").addEventListener("scroll", () => popup.hidden || place());
  // This leaves the keyboard's focus in the text.
  popup.onmousedown = (event) => event.preventDefault();
}
