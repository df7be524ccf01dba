// The tree of controls that the server describes. It knows kinds of control, and no particular key.
// Nothing is built twice: each view is told of its new control, and so stays under the user's hands.

import {button, byId, element, setChildren} from "./dom.js";
import {edit, setFocus} from "./editing.js";
import {keyTool, rowView, switchTool, tool} from "./row.js";
import {emit, on, state} from "./state.js";

const isGroup = (control) => ["group", "list", "pair"].includes(control.type);
const isCommon = (control) => control.rank !== null;

// A view serves any control of the same shape.
const shapeOf = (control) => JSON.stringify([control.type, control.range, Boolean(control.options?.length) || isGroup(control)]);

// Keeps one view for each of a changing set of controls.
function viewKeeper(make) {
  let views = new Map();
  return (controls, nameOf) => {
    const earlier = views;
    views = new Map();
    return controls.map((control, index) => {
      const name = `${nameOf(control, index)} ${shapeOf(control)}`;
      const view = earlier.get(name) ?? make(control, index);
      views.set(name, view);
      view.update(control);
      return view.node;
    });
  };
}

function fold(title, body, isOpen) {
  const show = (open) => {
    body.hidden = !open;
    title.ariaExpanded = open;
  };
  title.onclick = () => show(body.hidden);
  show(isOpen);
  return show;
}

// A section's keys: the common ones in their order, and then the rest, folded away.
function keysView() {
  const views = viewKeeper((control) => (isGroup(control) ? groupView(control) : rowView(control)));
  const common = element("div");
  const rest = element("div", {className: "folded"});
  const more = element("button", {className: "title more"}, "More");
  fold(more, rest, false);

  function update({path, children}) {
    const first = children.filter(isCommon).sort((a, b) => a.rank - b.rank);
    const nodes = views([...first, ...children.filter((child) => !isCommon(child))], ({label}) => label);
    const shown = first.length || nodes.length;
    setChildren(common, nodes.slice(0, shown));
    setChildren(rest, nodes.slice(shown));
    more.id = `${path}:more`;
    more.hidden = shown === nodes.length;
  }
  return {node: element("div", {}, common, more, rest), update};
}

function itemTools(list, index) {
  const change = (what) => () => edit({path: list().at, ...what});
  const when = (test, text, verb) => (item) => test(list()) && {text, help: `${verb} ${item.title}`};
  return (current) => [
    tool("focus", current, (item) => item.isPart && {text: "edit", help: `Edit ${item.title} alone`}, ({at}) => setFocus(at)),
    tool("raise", current, when(() => index > 0, "↑", "Move up"), change({move: [index, index - 1]})),
    tool("lower", current, when((own) => index < own.children.length - 1, "↓", "Move down"), change({move: [index, index + 1]})),
    tool("remove", current, when((own) => own.children.length > own.fewest, "✕", "Remove"), change({remove: index})),
  ];
}

function itemsView() {
  let list;
  const views = viewKeeper((control, index) => groupView(control, itemTools(() => list, index), list.children.length < 3));
  const items = element("div");
  const menu = element("select", {ariaLabel: "What to add"});
  const add = button("Add", () => addTo(list.at, menu.value));
  const adder = element("div", {className: "row adder"}, menu, add);

  function update(now) {
    list = now;
    setChildren(items, views(now.children, (_, index) => index));
    if ([...menu.options].map(({value}) => value).join() !== now.options.join()) {
      menu.replaceChildren(...now.options.map((name) => new Option(name)));
    }
    menu.id = `${now.path}:new`;
    menu.hidden = now.options.length < 2;
    add.id = `${now.path}:add`;
    add.textContent = menu.hidden ? `Add ${now.options[0]}` : "Add";
    adder.hidden = !now.options.length;
  }
  return {node: element("div", {}, items, adder), update};
}

function opensAtFirst({at, type, isUnset}) {
  return !isUnset && type !== "pair" && /(^|\.)(layers|simulation)(\.|$)/.test(at) && !/board$/.test(at);
}

function groupView(first, moreTools = () => [], isOpen = opensAtFirst(first)) {
  let control = first;
  const current = () => control;
  const inner = first.type === "list" ? itemsView() : keysView();
  const body = element("div", {className: "body folded"}, inner.node);
  const title = element("button", {className: "title"});
  const show = fold(title, body, isOpen);
  const turnOn = ({at}) => {
    show(true);
    edit({path: at, value: {}});
  };
  const tools = [
    tool("add", current, (own) => own.isUnset && {text: "add", help: `Add ${own.title}`}, turnOn),
    switchTool(current),
    tool("clear", current, (own) => own.unset && !own.isUnset && !own.switch && {text: "clear", help: `Remove ${own.title}`},
      ({at}) => edit({path: at, value: null})),
    keyTool(current),
    ...moreTools(current),
  ];
  const head = element("div", {className: "head"}, title, ...tools.map(({node}) => node));
  const node = element("div", {className: "group"}, head, body);

  function update(now) {
    control = now;
    node.dataset.at = now.at;
    title.id = `${now.path}:title`;
    title.textContent = now.title;
    title.title = now.help ?? "";
    title.disabled = Boolean(now.isUnset);
    for (const own of tools) own.update(now);
    inner.update(now);
  }
  return {node, update};
}

export function findControl(at, controls = state.controls) {
  const own = controls.find((control) => `${at}.`.startsWith(`${control.at}.`));
  return own?.at === at || !own ? own : findControl(at, own.children ?? []);
}

// Opens whatever it is folded inside.
export function reveal(node) {
  emit("show", "controls");
  for (let own = node; own; own = own.parentElement) {
    if (!own.matches(".folded[hidden]")) continue;
    const before = own.previousElementSibling;
    (before.querySelector(".title") ?? before).click();
  }
  node.scrollIntoView({block: "nearest"});
}

export function revealGroup(at) {
  const body = document.querySelector(`[data-at="${at}"] > .body`);
  if (body) reveal(body);
  return body;
}

// A new text is ready to be typed over.
export async function addTo(at, what) {
  if (await edit({path: at, add: what})) return;
  const body = revealGroup(`${at}.${findControl(at).children.length - 1}`);
  if (what === "text") body?.querySelector("textarea").select();
}

function showFocus(part) {
  const hints = {shots: "Editing all shots. Click one to edit it alone.", panels: "Editing all panels. Click a ✥ to edit one alone."};
  const parts = Object.keys(hints).find((name) => findControl(name)?.children.length);
  byId("focus").hidden = !part && !parts;
  byId("unfocus").hidden = !part;
  byId("focus-name").textContent = part ? `Editing only ${part.title}` : (hints[parts] ?? "");
}

export function setUpControls() {
  let root = keysView();
  let focus = "";
  on("controls", () => {
    if (focus !== state.focus) root = keysView();
    focus = state.focus;
    const part = focus ? findControl(focus) : null;
    root.update(part ?? {path: "", children: state.controls});
    setChildren(byId("controls"), [root.node]);
    showFocus(part);
  });
  byId("unfocus").onclick = () => setFocus("");
}
