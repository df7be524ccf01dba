// The control of one value: its name, its inputs and its buttons.

import {chooseFromPictures} from "./choices.js";
import {button, element, setChildren} from "./dom.js";
import {chooseFile} from "./dropping.js";
import {edit} from "./editing.js";
import {INPUTS} from "./inputs.js";
import {setTime} from "./playback.js";
import {state, timeFor} from "./state.js";

// `current` gives the control as it is now. `describe` gives the button's words, or nothing to hide it.
export function tool(name, current, describe, act) {
  const made = button("", () => act(current()), {className: "small"});
  function update(control) {
    const about = describe(control);
    made.hidden = !about;
    made.id = about ? `${control.path}:${about.name ?? name}` : "";
    made.textContent = about?.text ?? "";
    made.title = made.ariaLabel = about?.help ?? "";
    made.classList.toggle("lit", Boolean(about?.isLit));
  }
  return {node: made, update};
}

const SWITCHES = {
  vary: "Let it follow something, such as the distance",
  fix: "One value everywhere",
  sides: "A margin for each side",
  even: "One margin all round",
};

export const switchTool = (current) =>
  tool("switch", current,
    ({switch: other}) => other && {name: other.label, text: other.label, help: SWITCHES[other.label]},
    ({at, switch: other}) => edit({path: at, value: other.value}));

function describeKey({canKey, track, title}) {
  if (!canKey && !track) return null;
  const isHere = Number.isInteger(track?.key);
  const help = isHere ? `Remove this key of ${title}` : `Give ${title} a key at the playhead`;
  return {text: isHere ? "◆" : "◇", help, isLit: Boolean(track)};
}

async function toggleKey({at, track}) {
  if (Number.isInteger(track?.key)) return edit({path: at, unkey: track.key});
  await edit({path: at, key: Math.max(0, timeFor(at) ?? 0)});
  if (state.time === null) setTime(0);
}

export const keyTool = (current) => tool("key", current, describeKey, toggleKey);

const picturesTool = (current) =>
  tool("pictures", current,
    ({pictures}) => pictures && {text: "▦", help: "Choose from pictures"},
    ({pictures, at}) => chooseFromPictures(pictures, at));

const fileTool = (current) =>
  tool("file", current,
    ({takesFile}) => takesFile && {text: "…", help: "Choose a file"},
    ({at}) => chooseFile(at));

function swatches(control, send) {
  return Object.entries(control.swatches ?? {}).map(([name, colours]) => {
    const input = button("", () => send({value: name}), {title: name, ariaLabel: `${name} palette`});
    input.style.background = `linear-gradient(90deg, ${colours})`;
    return {input, show: ({text}) => (input.ariaPressed = text === name)};
  });
}

export function rowView(first) {
  let control = first;
  const current = () => control;
  const complaint = element("p", {className: "refusal", role: "alert", hidden: true});

  async function send(change, gesture) {
    const refusal = await edit({path: control.at, at: timeFor(control.at), ...change}, {gesture, isQuiet: true});
    complaint.hidden = !refusal;
    complaint.textContent = refusal ? `Not changed: ${refusal.words}` : "";
    if (refusal) update(control);
    return refusal;
  }

  const label = element("label");
  const inputs = INPUTS[first.type](first, send);
  const palettes = swatches(first, send);
  const tools = [picturesTool, fileTool, switchTool, keyTool].map((make) => make(current));
  const line = element("div", {className: "row"}, label, ...inputs.map(({input}) => input), ...tools.map(({node}) => node));
  const strip = element("div", {className: "swatches", hidden: !palettes.length});
  setChildren(strip, palettes.map(({input}) => input));

  function update(now) {
    if (now.text !== control.text) complaint.hidden = true;
    control = now;
    const {path, title, help = "", unit} = now;
    label.textContent = title;
    label.htmlFor = path;
    label.title = `${now.label}: ${help}${unit ? ` In ${unit}.` : ""}`;
    line.classList.toggle("unset", Boolean(now.isUnset));
    inputs.forEach(({input}, index) => {
      input.id = index ? `${path}:box` : path;
      input.ariaLabel = title;
    });
    for (const {show} of [...inputs, ...palettes]) show(now);
    for (const own of tools) own.update(now);
  }
  return {node: element("div", {}, line, strip, complaint), update};
}
