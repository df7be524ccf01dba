// The view of a single value's control: its title, its inputs and its small buttons, or "tools".
// controls.js explains controls and views.

import {chooseFromPictures} from "./choices.js";
import {button, element, setChildren} from "./dom.js";
import {edit, refreshIfStale} from "./edits.js";
import {INPUTS} from "./inputs.js";
import {findIn, pathOf} from "./items.js";
import {markupButtons} from "./markup.js";
import {showNotes} from "./messages.js";
import {movesView} from "./moves.js";
import {hasOverrides, isOverridden, reset} from "./overrides.js";
import {setTime} from "./playback.js";
import {repeatView} from "./repeat.js";
import {state, timeFor} from "./state.js";
import {chooseFile} from "./uploads.js";

// Queues an edit of a control, wherever that is by the time it is sent. `change` lacks only a path.
// It may be a function, which is called at that time, and may return null for no edit.
export function editControl({uid}, change, options) {
  return edit(() => {
    const path = pathOf(uid);
    const entries = path && (typeof change === "function" ? change() : change);
    return entries ? {path, ...entries} : [];
  }, options);
}

// Returns the view of a small button beside a control.
//   name        The end of the button's id.
//   getControl  Returns the control as it is now.
//   describe    Takes the control, and returns {text, help, name, isLit}, or a falsy value to hide it.
//   action      Takes the control, when the button is clicked. That control may be out of date, but
//               by the time that an edit is sent, `getControl` returns a fresh one.
export function tool(name, getControl, describe, action) {
  function press() {
    refreshIfStale();
    action(getControl());
  }
  const node = button("", press, {className: `small ${name}-tool`});
  function update(control) {
    const description = describe(control);
    node.hidden = !description;
    node.id = description ? `${control.path}:${description.name ?? name}` : "";
    node.textContent = description?.text ?? "";
    node.title = description?.help ?? "";
    // A button that has a word on it must have that word in its name, for those who speak to it.
    node.ariaLabel = /^[a-z]/.test(node.textContent) ? `${node.textContent}: ${node.title}` : node.title;
    node.classList.toggle("lit", Boolean(description?.isLit));
  }
  return {node, update};
}

const SWITCH_HELP = {
  vary: "Let it follow something, such as the distance",
  fix: "One value everywhere",
  sides: "A margin for each side",
  even: "One margin all round",
  words: "Use lettering as the data",
};

// Returns the tool that changes a value to its other form, such as from a constant to a scale.
export function switchTool(getControl) {
  return tool("switch", getControl,
    ({switch: other}) => other && {name: other.label, text: other.label, help: SWITCH_HELP[other.label]},
    (pressed) => editControl(pressed, () => {
      const other = getControl().switch;
      return other?.label === pressed.switch.label ? {value: other.value} : null;
    }));
}

// Returns whether a control is marked as an override. A group is only if all of it is one.
const showsOverride = ({at, children}) => (children ? isOverridden(at) : hasOverrides(at));

// Returns the tool that marks an override, and resets it.
export function resetTool(getControl) {
  const describe = (control) => showsOverride(control) && {text: "↺", help: `Reset ${control.title} to the inherited value`};
  return tool("reset", getControl, describe, reset);
}

// Returns the index of a control's keyframe at the playhead, or null if it has none there.
const keyframeAtPlayhead = (control) => control.track?.key ?? null;

function describeKeyframeTool(control) {
  if (!control.canKey && !control.track) return null;
  const isLit = Boolean(control.track);
  if (keyframeAtPlayhead(control) !== null) return {text: "◆", help: `Remove this keyframe of ${control.title}`, isLit};
  return {text: "◇", help: `Give ${control.title} a keyframe at the playhead`, isLit};
}

async function toggleKeyframe(getControl) {
  const control = getControl();
  const pressedAt = state.time;
  const key = Math.max(0, timeFor(control.at) ?? 0);
  await editControl(control, () => {
    // If the playhead has moved on since the press, the control describes another moment.
    const index = state.time === pressedAt ? keyframeAtPlayhead(getControl()) : null;
    return index === null ? {key} : {unkey: index};
  });
  if (state.time === null) setTime(0);
}

// Returns the tool that adds a keyframe at the playhead, or removes the one that is there.
// Its id ends in the name of the edit that it sends.
export function keyframeTool(getControl) {
  return tool("key", getControl, describeKeyframeTool, () => toggleKeyframe(getControl));
}

function picturesTool(getControl) {
  return tool("pictures", getControl,
    ({pictures}) => pictures && {text: "▦", help: "Choose from pictures"},
    ({pictures, at}) => chooseFromPictures(pictures, at));
}

function fileTool(getControl) {
  return tool("file", getControl,
    ({takesFile}) => takesFile && {text: "…", help: "Choose a file"},
    ({at}) => chooseFile(at));
}

// Returns a button for each palette that a control offers, in the form of the inputs of inputs.js.
function paletteSwatches(control, send) {
  return Object.entries(control.swatches ?? {}).map(([name, colours]) => {
    const input = button("", () => send({value: name}), {title: name, ariaLabel: `${name} palette`});
    input.style.background = `linear-gradient(90deg, ${colours})`;
    return {input, show: ({text}) => (input.ariaPressed = text === name)};
  });
}

// Returns the views that go under a control's line: a piece's moves, a tile's repeat, or markup.
function viewsBelow(control, inputs, send) {
  if (control.pictures === "pieces") return [movesView(control, send)];
  if (control.label === "wrap") return [repeatView()];
  if (control.type !== "words" || control.label !== "text") return [];
  const uid = control.uid.replace(/text$/, "markup");
  const hasMarkup = () => findIn(state.controls, "uid", uid)?.value;
  const turnOnMarkup = () => editControl({uid}, {value: true});
  return [{node: markupButtons(inputs[0].input, {hasMarkup, turnOnMarkup}), update() {}}];
}

// Returns the view of a control that has one value. A refused change is explained right below it.
export function rowView(initial) {
  let control = initial;
  const getControl = () => control;
  const error = element("p", {className: "refusal", role: "alert", hidden: true});
  // The scene's text when a change was last refused.
  let refusedIn = null;
  // How often Escape has been pressed. It also dismisses a refusal that is still on its way.
  let dismissals = 0;

  async function send(change, gesture) {
    const dismissalsBefore = dismissals;
    const refusal = await editControl(control, {at: timeFor(control.at), ...change}, {gesture, isQuiet: true});
    refusedIn = state.text;
    error.hidden = !refusal || dismissals > dismissalsBefore;
    error.textContent = refusal ? `Not changed: ${refusal.fullMessage}` : "";
    // If something else has been selected meanwhile, the row is no longer there to say it.
    if (refusal && !error.isConnected) showNotes([error.textContent]);
    if (refusal) update(control);
    return refusal;
  }

  const label = element("label");
  const inputs = INPUTS[initial.type](initial, send);
  const swatches = paletteSwatches(initial, send);
  const below = viewsBelow(initial, inputs, send);
  const tools = [resetTool, picturesTool, fileTool, switchTool, keyframeTool].map((makeTool) => makeTool(getControl));
  const field = element("div", {className: "field"}, ...inputs.map(({input}) => input));
  const line = element("div", {className: `row ${initial.type}`}, label, field, ...tools.map(({node}) => node));
  field.onkeydown = ({key}) => {
    if (key !== "Escape") return;
    dismissals += 1;
    error.hidden = true;
  };
  const swatchStrip = element("div", {className: "swatches", hidden: !swatches.length});
  setChildren(swatchStrip, swatches.map(({input}) => input));

  function update(latest) {
    // A text's box keeps its refused words, and so keeps the reason. Any other goes when the scene changes.
    const isOutdated = latest.type !== "words" && state.text !== refusedIn;
    if (isOutdated || latest.text !== control.text) error.hidden = true;
    control = latest;
    const {path, title, help = "", unit} = control;
    label.textContent = title;
    label.htmlFor = path;
    label.title = `${control.label}: ${help}${unit ? ` In ${unit}.` : ""}`;
    line.classList.toggle("unset", Boolean(control.isUnset));
    line.classList.toggle("overridden", showsOverride(control));
    inputs.forEach(({input}, index) => {
      input.id = index ? `${path}:box` : path;
      input.ariaLabel = title;
    });
    for (const {show} of [...inputs, ...swatches]) show(control);
    for (const view of [...tools, ...below]) view.update(control);
  }
  return {node: element("div", {}, line, error, swatchStrip, ...below.map(({node}) => node)), update};
}
