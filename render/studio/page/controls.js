// Builds the controls that the server describes. Knows kinds of control, and no particular key.

import {element} from "./server.js";

const toggled = new Map();
let built = "", updaters = new Map();

const flatten = (controls) => controls.flatMap((c) => [c, ...flatten(c.children ?? [])]);
const isGroup = (control) => ["group", "list", "pair"].includes(control.type);

// Rebuilding would drop a slider in mid-drag, so only values change while the layout stands.
export function showControls(root, controls, edit) {
  const all = flatten(controls);
  const layout = JSON.stringify(all.map((c) => [c.path, c.type, c.label, isGroup(c) && c.isUnset]));
  if (layout !== built) {
    const focused = document.activeElement?.id, scroll = root.scrollTop;
    [built, updaters] = [layout, new Map()];
    root.replaceChildren(...controls.map((control) => build(control, edit)));
    root.scrollTop = scroll;
    if (focused) document.getElementById(focused)?.focus({preventScroll: true});
  }
  for (const control of all) updaters.get(control.path)?.(control);
}

function smallButton(text, id, label, onclick) {
  return element("button", {className: "small", id, ariaLabel: label, title: label, onclick}, text);
}

function extras({path, switch: other, unset, isUnset}, edit, offerUnset) {
  const button = (text, value) => smallButton(text, `${path}:${text}`, `${text}: ${path}`, () => edit({path, value}));
  return [other && button(other.label, other.value), offerUnset && unset && !isUnset && button("clear", null)];
}

function build(control, edit, tools = []) {
  return isGroup(control) ? group(control, edit, tools) : row(control, edit);
}

function group(control, edit, tools) {
  const {path, children, isUnset} = control;
  const parts = children.map((child, index) =>
    build(child, edit, control.type === "list" ? itemTools(control, index, edit) : []));
  const body = element("div", {className: "body"}, ...parts, control.type === "list" && adder(control, edit));
  const title = element("button", {className: "title", id: `${path}:title`, title: control.help ?? ""}, control.label);
  const show = (open) => [body.hidden, title.ariaExpanded] = [!open, open];
  show(toggled.get(path) ?? (!isUnset && control.type !== "pair" && /^(simulation|layers)/.test(path) && !/board$/.test(path)));
  title.onclick = () => {
    toggled.set(path, body.hidden);
    show(body.hidden);
  };
  const add = isUnset && smallButton("add", `${path}:add`, `add: ${path}`, () => {
    toggled.set(path, true);
    edit({path, value: {}});
  });
  const head = element("div", {className: "head"}, title, add, ...extras(control, edit, true), ...tools);
  return element("div", {className: "group"}, head, body);
}

function itemTools({path, children}, index, edit) {
  const own = children[index];
  const tool = (sign, name, change) => smallButton(sign, `${own.path}:${name}`, `${name} ${own.label}`, () => edit({path, ...change}));
  return [
    index > 0 && tool("↑", "raise", {move: [index, index - 1]}),
    index < children.length - 1 && tool("↓", "lower", {move: [index, index + 1]}),
    tool("✕", "remove", {remove: index}),
  ];
}

function adder({path, options}, edit) {
  const menu = element("select", {id: `${path}:new`, ariaLabel: `What to add to ${path}`}, ...options.map((o) => new Option(o)));
  const button = element("button", {id: `${path}:add`, onclick: () => edit({path, add: menu.value})}, "Add");
  return element("div", {className: "row"}, menu, button);
}

// A box keeps what is being typed in it, and follows the scene otherwise.
function textBox(control, change, tag = "input") {
  const box = element(tag, {placeholder: control.unset ?? "", spellcheck: false, ariaLabel: control.path});
  let typing = false;
  box.oninput = () => typing = true;
  box.onblur = () => typing = false;
  box.onchange = () => {
    typing = false;
    change(box.value);
  };
  return [box, ({text}) => typing || (box.value = text)];
}

function menu(control, choose, other) {
  const select = element("select", {ariaLabel: control.path}, ...[other ?? [], control.options].flat().map((o) => new Option(o)));
  select.onchange = () => select.value === other && other !== control.unset || choose(select.value);
  return [select, ({text}) => select.value = control.options.includes(text) ? text : other];
}

// Each gives its inputs, every one with a function that shows a new value.
const INPUTS = {
  number(control, send) {
    const [min, max, step] = control.range;
    const slider = element("input", {type: "range", min, max, step, ariaLabel: control.path});
    let held = false;
    slider.onpointerdown = slider.onkeydown = () => held = true;
    slider.onpointerup = slider.onkeyup = slider.onblur = () => held = false;
    slider.oninput = () => send({yaml: slider.value + (control.suffix ?? "")}, true);
    return [[slider, ({value}) => held || (slider.value = value ?? min)], textBox(control, (yaml) => send({yaml}))];
  },
  colour(control, send) {
    const picker = element("input", {type: "color", ariaLabel: control.path});
    picker.oninput = () => send({value: picker.value}, true);
    const show = ({text}) => picker.value = text.slice(0, 7) || "#808080";
    return [[picker, show], textBox(control, (text) => send({value: text || null}))];
  },
  flag(control, send) {
    const box = element("input", {type: "checkbox", onchange: () => send({value: box.checked})});
    return [[box, ({value}) => box.checked = value]];
  },
  menu: (control, send) => [menu(control, (value) => send({value}), control.unset)],
  text: (control, send) => [textBox(control, (text) => send({value: text || null}), control.unset ? "input" : "textarea")],
  yaml(control, send) {
    const box = textBox(control, (yaml) => send({yaml}));
    return control.options.length ? [menu(control, (value) => send({value}), "custom"), box] : [box];
  },
};

function swatches(control, send) {
  return Object.entries(control.swatches ?? {}).map(([name, colours]) => {
    const button = element("button", {title: name, ariaLabel: `${name} palette`, onclick: () => send({value: name})});
    button.style.background = `linear-gradient(90deg, ${colours})`;
    return [button, ({text}) => button.ariaPressed = text === name];
  });
}

function row(control, edit) {
  const {path, label, help = "", unit} = control;
  const send = (change, continuous) => edit({path, ...change}, continuous);
  const inputs = INPUTS[control.type](control, send), palettes = swatches(control, send);
  inputs.forEach(([input], index) => input.id = index ? `${path}:box` : path);
  const name = element("label", {htmlFor: path, title: unit ? `${help} In ${unit}.` : help}, label);
  const line = element("div", {className: "row"}, name, ...inputs.map(([input]) => input), ...extras(control, edit, false));
  updaters.set(path, (now) => {
    line.classList.toggle("unset", Boolean(now.isUnset));
    for (const [, show] of [...inputs, ...palettes]) show(now);
  });
  if (!palettes.length) return line;
  return element("div", {}, line, element("div", {className: "swatches"}, ...palettes.map(([button]) => button)));
}
