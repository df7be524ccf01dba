// The Controls tab: builds the tree of controls that the server describes in controls/form.py.
// It knows the types of control, and almost nothing about particular settings.
//
// A "control" is one node of that description. A "view" is {node, update}: an element, and a
// function that shows a newer control on it. Views are updated and not rebuilt, so an input that is
// being dragged or typed in stays as it is.

import {button, byId, element, setChildren} from "./dom.js";
import {edit, setFocus} from "./edits.js";
import {keyframeTool, rowView, switchTool, tool} from "./row.js";
import {emit, on, state} from "./state.js";

const isGroup = (control) => ["group", "list", "pair"].includes(control.type);
const isCommon = (control) => control.rank !== null;

// Returns a string that is the same for any two controls that one view can show.
function layoutOf(control) {
  const hasMenu = Boolean(control.options?.length);
  return JSON.stringify([control.type, control.range, hasMenu || isGroup(control)]);
}

// Returns a function that turns a list of controls into elements, and reuses its views from one call
// to the next. A view is reused for a control with the same layout and the same `identify` result.
function viewCache(makeView, identify) {
  let views = new Map();
  return (controls) => {
    const earlier = views;
    views = new Map();
    return controls.map((control, index) => {
      const id = `${identify(control, index)} ${layoutOf(control)}`;
      const view = earlier.get(id) ?? makeView(control, index);
      views.set(id, view);
      view.update(control);
      return view.node;
    });
  };
}

// Makes a title fold and unfold a body when it is clicked. Returns a function that sets its state.
function makeFoldable(title, body, startsOpen) {
  const setOpen = (isOpen) => {
    body.hidden = !isOpen;
    title.ariaExpanded = isOpen;
  };
  title.onclick = () => setOpen(body.hidden);
  setOpen(startsOpen);
  return setOpen;
}

// The view of a section's settings: the common ones by rank, and then the rest under "More".
function settingsView() {
  const makeView = (control) => (isGroup(control) ? groupView(control) : rowView(control));
  const elementsFor = viewCache(makeView, (control) => control.label);
  const inView = element("div");
  const folded = element("div", {className: "folded"});
  const more = element("button", {className: "title more"}, "More");
  makeFoldable(more, folded, false);

  function update({path, children}) {
    const common = children.filter(isCommon).sort((a, b) => a.rank - b.rank);
    const rare = children.filter((child) => !isCommon(child));
    const nodes = elementsFor([...common, ...rare]);
    // If no setting is common, none is folded away.
    const shownCount = common.length || nodes.length;
    setChildren(inView, nodes.slice(0, shownCount));
    setChildren(folded, nodes.slice(shownCount));
    more.id = `${path}:more`;
    more.hidden = shownCount === nodes.length;
  }
  return {node: element("div", {}, inView, more, folded), update};
}

// The buttons of one item of a list. `getList` and `getItem` return those controls as they are now.
function itemTools(getList, getItem, index) {
  const listTool = (name, text, verb, isAllowed, change) =>
    tool(name, getItem,
      (item) => isAllowed(getList()) && {text, help: `${verb} ${item.title}`},
      () => edit({path: getList().at, ...change}));
  return [
    tool("focus", getItem,
      (item) => item.isPart && {text: "edit", help: `Edit ${item.title} alone`},
      (item) => setFocus(item.at)),
    listTool("raise", "↑", "Move up", () => index > 0, {move: [index, index - 1]}),
    listTool("lower", "↓", "Move down", (list) => index < list.children.length - 1, {move: [index, index + 1]}),
    listTool("remove", "✕", "Remove", (list) => list.children.length > list.fewest, {remove: index}),
  ];
}

// The view of a list: a group for each item, and then a menu and a button that add another.
function listView() {
  let list;
  const makeView = (control, index) =>
    groupView(control, (getItem) => itemTools(() => list, getItem, index), list.children.length < 3);
  const elementsFor = viewCache(makeView, (_, index) => index);
  const items = element("div");
  const menu = element("select", {ariaLabel: "What to add"});
  const add = button("Add", () => addItem(list.at, menu.value));
  const adder = element("div", {className: "row adder"}, menu, add);

  function update(control) {
    list = control;
    setChildren(items, elementsFor(list.children));
    const shownOptions = [...menu.options].map(({value}) => value);
    if (shownOptions.join() !== list.options.join()) {
      menu.replaceChildren(...list.options.map((name) => new Option(name)));
    }
    menu.id = `${list.path}:new`;
    menu.hidden = list.options.length < 2;
    add.id = `${list.path}:add`;
    add.textContent = menu.hidden ? `Add ${list.options[0]}` : "Add";
    adder.hidden = !list.options.length;
  }
  return {node: element("div", {}, items, adder), update};
}

// The layers and the game start unfolded, apart from the board and an empty list of added layers.
function startsOpen({at, type, isUnset, label, children}) {
  if (isUnset || type === "pair" || label === "board") return false;
  if (label === "add_layers") return children.length > 0;
  return /(^|\.)(layers|add_layers|simulation)(\.|$)/.test(at);
}

// The view of a section, a pair or a list, under a title that folds it. `moreTools` is given a
// function that returns the present control, and returns further buttons for the title's line.
function groupView(initial, moreTools = () => [], isOpen = startsOpen(initial)) {
  let control = initial;
  const getControl = () => control;
  const contents = initial.type === "list" ? listView() : settingsView();
  const body = element("div", {className: "body folded"}, contents.node);
  const title = element("button", {className: "title"});
  const setOpen = makeFoldable(title, body, isOpen);
  const tools = [
    tool("add", getControl,
      (group) => group.isUnset && {text: "add", help: `Add ${group.title}`},
      (group) => {
        setOpen(true);
        edit({path: group.at, value: {}});
      }),
    switchTool(getControl),
    tool("clear", getControl,
      (group) => group.unset && !group.isUnset && !group.switch && {text: "clear", help: `Remove ${group.title}`},
      (group) => edit({path: group.at, value: null})),
    keyframeTool(getControl),
    ...moreTools(getControl),
  ];
  const head = element("div", {className: "head"}, title, ...tools.map(({node}) => node));
  const node = element("div", {className: "group"}, head, body);

  function update(latest) {
    control = latest;
    node.dataset.at = control.at;
    title.id = `${control.path}:title`;
    title.textContent = control.title;
    title.title = control.help ?? "";
    title.disabled = Boolean(control.isUnset);
    for (const view of [...tools, contents]) view.update(control);
  }
  return {node, update};
}

// Returns the control at a path of names and indices, or undefined if there is none.
export function findControl(at, controls = state.controls) {
  const ancestor = controls.find((control) => `${at}.`.startsWith(`${control.at}.`));
  if (!ancestor || ancestor.at === at) return ancestor;
  return findControl(at, ancestor.children ?? []);
}

// Brings an element of the Controls tab into view, unfolding every group around it.
export function revealElement(node) {
  emit("show tab", "controls");
  for (let ancestor = node; ancestor; ancestor = ancestor.parentElement) {
    if (!ancestor.matches(".folded[hidden]")) continue;
    const heading = ancestor.previousElementSibling;
    (heading.querySelector(".title") ?? heading).click();
  }
  node.scrollIntoView({block: "nearest"});
}

// Unfolds the group at a path and brings it into view. Returns its body, or null if there is none.
export function revealGroup(at) {
  const body = document.querySelector(`[data-at="${at}"] > .body`);
  if (body) revealElement(body);
  return body;
}

// Adds an item, such as a mark, to the list at a path, and shows its controls. A new text's words
// are selected, ready to be typed over.
export async function addItem(at, what) {
  if (await edit({path: at, add: what})) return;
  // The server may have put a shot's or a panel's new layer among its added layers, which are on top.
  const added = at.endsWith(".layers") && findControl(at.replace(/layers$/, "add_layers"));
  const list = added?.children?.length ? added : findControl(at);
  const body = revealGroup(list.children.at(-1).at);
  if (what === "text") body?.querySelector("textarea").select();
}

const FOCUS_HINTS = {
  shots: "Editing all shots. Click one to edit it alone.",
  panels: "Editing all panels. Click a ✥ to edit one alone.",
};

// Says which shot or panel the controls are for. `part` is its control, or null for the whole scene.
function showFocus(part) {
  const listName = Object.keys(FOCUS_HINTS).find((name) => findControl(name)?.children.length);
  byId("focus").hidden = !part && !listName;
  byId("unfocus").hidden = !part;
  byId("focus-name").textContent = part ? `Editing only ${part.title}` : (FOCUS_HINTS[listName] ?? "");
}

// Keeps the Controls tab up to date. It is built afresh only when the focus changes.
export function setUpControls() {
  let root = settingsView();
  let focus = "";
  on("controls", () => {
    if (focus !== state.focus) root = settingsView();
    focus = state.focus;
    const part = focus ? findControl(focus) : null;
    root.update(part ?? {path: "", children: state.controls});
    setChildren(byId("controls"), [root.node]);
    showFocus(part);
  });
  byId("unfocus").onclick = () => setFocus("");
}
