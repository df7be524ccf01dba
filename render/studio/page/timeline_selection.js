// The item that is selected on the timeline, and its inputs in the bar above the lanes.

import {button, byId, element, round} from "./dom.js";
import {setFocus} from "./edits.js";
import {textBox} from "./inputs.js";
import {setTime} from "./playback.js";
import {emit, shotAt, shotOfPath, state} from "./state.js";
import {act, whyIdle} from "./timeline_actions.js";
import {items} from "./timeline_items.js";

const bar = byId("timeline-tools");
// The selected item, whether it came from a file when its inputs were made, and a function that
// brings those up to date.
let selected = null;
let wasFromFile = false;
let showInputs = () => {};

// Returns the selected item, or null.
export const selectedItem = () => selected;

const removeButton = (item) => button("Remove", () => act(item, "remove"), {id: `remove-${item.kind}`});

function captionInputs(item) {
  if (item.file) {
    const copy = button("Edit here", () => act(item, "copyIn"), {id: "copy-captions", title: "Copy the file's captions into the scene"});
    return {nodes: [element("span", {className: "hint"}, `From ${item.file}`), copy]};
  }
  const {input, show} = textBox((words) => act(item, "reword", words.replaceAll("\\n", "\n")));
  Object.assign(input, {id: "caption-words", ariaLabel: "The caption's words"});
  // A box has one line, so a line break is shown as \n.
  return {nodes: [input, removeButton(item)], show: () => show({text: item.text.replaceAll("\n", "\\n")})};
}

function keyframeInputs(item) {
  const value = element("span", {className: "hint"});
  const eases = element("select", {id: "ease", ariaLabel: "How it arrives at this keyframe"});
  eases.append(...state.timeline.eases.map((name) => new Option(name)));
  eases.onchange = () => act(item, "setEase", eases.value);
  function show() {
    value.textContent = value.title = whyIdle(item) ?? item.title;
    eases.value = item.ease;
    // An ease shapes the way from the keyframe before.
    eases.hidden = item.index === 0;
  }
  return {nodes: [value, eases, removeButton(item)], show};
}

function plainInputs(item) {
  const name = element("span", {className: "hint"});
  const show = () => (name.textContent = `${item.title}, ${round(item.to - item.from, 2)} s`);
  return {nodes: [name, removeButton(item)], show};
}

const INPUTS = {caption: captionInputs, keyframe: keyframeInputs, shot: plainInputs, sound: plainInputs};

function setSelected(item) {
  selected = item;
  wasFromFile = Boolean(item?.file);
  const {nodes = [], show = () => {}} = item ? INPUTS[item.kind](item) : {};
  const close = item && button("✕", deselect, {className: "small", id: "deselect", ariaLabel: "Deselect"});
  bar.replaceChildren(...nodes, ...(close ? [close] : []));
  showInputs = show;
  show();
  emit("timeline selection");
}

// Selects nothing.
export function deselect() {
  if (selected) setSelected(null);
}

// Selects an item, and moves the playhead to it. A shot, or a keyframe's shot, is put in focus.
export function selectItem(item) {
  if (item !== selected) setSelected(item);
  const isShowing = state.time !== null && state.time >= item.from && state.time < item.to;
  if (item.kind === "shot") {
    if (shotAt(state.time) !== item.index) setTime((item.from + item.to) / 2);
  } else if (!isShowing) {
    setTime(timeToShow(item));
  }
  const shot = shotOfPath(item.path);
  const focus = shot < 0 ? "" : `shots.${shot}`;
  if (item.kind === "shot" || (item.kind === "keyframe" && focus !== state.focus)) setFocus(focus);
}

// The very end of a shot is the start of the next, so a keyframe there is shown a moment earlier.
function timeToShow({path, from}) {
  const shot = shotOfPath(path);
  return shot >= 0 && shotAt(from) > shot ? from - 0.001 : from;
}

// Selects an item, and puts the keyboard's focus on its first input.
export function editSelected(item) {
  selectItem(item);
  const input = bar.querySelector("input, select:not([hidden])");
  input?.focus();
  input?.select?.();
}

// Follows the selected item through a change of the timeline.
export function updateSelection() {
  if (!items.includes(selected)) deselect();
  else if (Boolean(selected.file) !== wasFromFile) setSelected(selected);
  else showInputs();
}
