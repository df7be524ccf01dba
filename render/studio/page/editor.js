// The YAML tab: keeps its text area and the scene's text in step, and handles its keys.
// Its undo is the studio's own, so typing and the controls share one history.

import {drawText} from "./colouring.js";
import {closeSuggestions, handleSuggestionKey, loadSchema, openSuggestions, setUpCompletion} from "./completion.js";
import {byId, debounced, isComposing} from "./dom.js";
import {Gesture, redo, refresh, setText, undo} from "./edits.js";
import {breakLine, shiftLines} from "./indenting.js";
import {showNotes} from "./messages.js";
import {on, state} from "./state.js";
import {positionOf, sharedEnds} from "./text_changes.js";

const area = byId("yaml");
// A run of typing is one step to undo. A pause, or a move of the caret, starts the next.
let typing = new Gesture();
const endTypingSoon = debounced(() => (typing = new Gesture()), 900);
// For each run of typing, the selection that it began with and the one that it left.
const selections = new Map();
let selectionBeforeInput = [0, 0];
let errorLine = null;
// True from an undo or a redo until its text is shown.
let isFromHistory = false;
// True after Escape, which lets the next Tab leave the editor.
let letsTabLeave = false;

const selection = () => [area.selectionStart, area.selectionEnd];

function draw() {
  if (!byId("editor").hidden) drawText(area.value, errorLine);
}

// Scrolls to the caret, by way of an unseen element that is put in its place.
function revealCaret() {
  const {line, column} = positionOf(area.value, area.selectionEnd);
  const marker = byId("caret");
  marker.style.setProperty("--line-index", line);
  marker.style.setProperty("--column", column);
  area.scrollTo(0, 0);
  marker.scrollIntoView({block: "nearest", inline: "nearest"});
}

// Returns the selection that goes with a new text. An undo or a redo goes to where the change was.
// After any other change, the selection stays with the words that it was in.
function selectionIn(text) {
  const old = area.value;
  const {head, tail} = sharedEnds(old, text);
  const changeEnd = text.length - tail;
  if (!isFromHistory) {
    return selection().map((offset) => (offset <= head ? offset : Math.max(changeEnd, offset + text.length - old.length)));
  }
  for (const [{before, after}, {first, last}] of [...selections].reverse()) {
    if (before === state.text && after === old) return first;
    if (after === state.text && before === old) return last;
  }
  return [changeEnd, changeEnd];
}

function showText() {
  const {text} = state;
  if (area.value !== text) {
    const [start, end] = selectionIn(text);
    area.value = text;
    // Safari would take the keyboard's focus from a control, if this were done behind its back.
    if (document.activeElement === area || isFromHistory) area.setSelectionRange(start, end);
    closeSuggestions();
  }
  draw();
  if (isFromHistory) revealCaret();
  isFromHistory = false;
}

function beforeInput(event) {
  // These come from the browser's own menus.
  const step = {historyUndo: undo, historyRedo: redo}[event.inputType];
  if (step) {
    event.preventDefault();
    step();
  }
  selectionBeforeInput = selection();
}

function takeTyping() {
  const text = area.value;
  if (text === state.text) return;
  const hasCaretMoved = `${selections.get(typing)?.last}` !== `${selectionBeforeInput}`;
  if (hasCaretMoved || typing.after !== state.text) typing = new Gesture();
  selections.set(typing, {first: selectionBeforeInput, ...selections.get(typing), last: selection()});
  setText(text, typing);
  revealCaret();
  endTypingSoon();
  refresh();
}

async function offerSuggestions() {
  area.focus();
  await loadSchema();
  revealCaret();
  if (!openSuggestions(true)) showNotes(["There is nothing to suggest here."]);
}

function handleKey(event) {
  const {key, shiftKey, ctrlKey, metaKey, altKey} = event;
  if (isComposing(event) || key === "Shift") return;
  const mayLeave = letsTabLeave;
  letsTabLeave = false;
  const isPlain = !(ctrlKey || metaKey || altKey);
  if (isPlain && handleSuggestionKey(event)) return event.preventDefault();
  letsTabLeave = key === "Escape";
  if (key === "Tab" && isPlain && !mayLeave) shiftLines(area, shiftKey);
  else if (key === "Enter" && isPlain) breakLine(area);
  else if (key === " " && ctrlKey) offerSuggestions();
  else return;
  event.preventDefault();
}

function markError(line) {
  errorLine = line;
  area.ariaInvalid = line !== null;
  byId("go-to-error").hidden = line === null;
  byId("go-to-error").textContent = `Go to line ${line}`;
  draw();
}

function goToError() {
  const end = area.value.split("\n", errorLine).join("\n").length;
  area.focus({preventScroll: true});
  area.setSelectionRange(end, end);
  revealCaret();
}

// Keeps the text area and the scene's text in step with each other, and wires up its buttons.
export function setUpEditor() {
  on("history", () => (isFromHistory = true));
  on("text", showText);
  on("error line", markError);
  on("tab shown", () => {
    draw();
    if (!byId("editor").hidden) loadSchema();
  });
  area.addEventListener("beforeinput", beforeInput);
  area.addEventListener("input", takeTyping);
  area.addEventListener("keydown", handleKey);
  setUpCompletion();
  // A press on one of the buttons leaves the caret, and a phone's keyboard, where they are.
  byId("editor-tools").onmousedown = (event) => event.preventDefault();
  byId("indent").onclick = () => shiftLines(area, false);
  byId("outdent").onclick = () => shiftLines(area, true);
  byId("suggest").onclick = offerSuggestions;
  byId("go-to-error").onclick = goToError;
}
