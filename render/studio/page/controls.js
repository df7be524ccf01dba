// Builds the views of the groups and lists of controls that the server describes in controls/form.py.
// It knows the types of control, and almost nothing about particular settings.
//
// A "control" is one node of that description. A "view" is {node, update}: an element, and a
// function that shows a newer control on it. Views are updated and not rebuilt, so an input that is
// being dragged or typed in stays as it is.

import {addItem, moveItem, removeItem} from "./actions.js";
import {button, element, setChildren} from "./dom.js";
import {pathOf} from "./items.js";
import {editControl, keyframeTool, resetTool, rowView, switchTool, tool} from "./row.js";

// Whether each group that the user has folded or unfolded is open, by its uid.
const openGroups = new Map();

const isGroup = (control) => ["group", "list", "pair"].includes(control.type);
const isCommon = (control) => control.rank !== null;

// Returns a string that is the same for any two controls that one view can show.
function layoutOf(control) {
  const hasMenu = Boolean(control.options?.length);
  return JSON.stringify([control.type, control.range, hasMenu || isGroup(control)]);
}

// Returns a function that turns a list of controls into elements, and reuses its views from one call
// to the next. A view is reused for a control with the same layout and the same uid.
function viewCache(makeView) {
  let views = new Map();
  return (controls) => {
    const earlier = views;
    views = new Map();
    return controls.map((control) => {
      const id = `${control.uid} ${layoutOf(control)}`;
      const view = earlier.get(id) ?? makeView(control);
      views.set(id, view);
      view.update(control);
      return view.node;
    });
  };
}

// Makes a title fold and unfold a body when it is clicked. Returns a function that sets its state.
// The state is remembered under `uid`, for when the same thing is selected again.
function makeFoldable(title, body, uid, startsOpen) {
  const show = (isOpen) => {
    body.hidden = !isOpen;
    title.ariaExpanded = isOpen;
  };
  const setOpen = (isOpen) => {
    openGroups.set(uid, isOpen);
    show(isOpen);
  };
  title.onclick = () => setOpen(body.hidden);
  show(openGroups.get(uid) ?? startsOpen);
  return setOpen;
}

// Returns the view of a section's settings: the common ones by rank, and then the rest under "More".
export function settingsView(uid) {
  const elementsFor = viewCache((control) => (isGroup(control) ? groupView(control) : rowView(control)));
  const inView = element("div");
  const folded = element("div", {className: "folded"});
  const more = element("button", {className: "title more"}, "More");
  makeFoldable(more, folded, `${uid}:more`, false);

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
function itemTools(getList, getItem) {
  const itemTool = (name, text, verb, isAllowed, action) =>
    tool(name, getItem, (item) => isAllowed(item, getList().children) && {text, help: `${verb} ${item.title}`}, action);
  return [
    itemTool("raise", "↑", "Move up", (item, all) => item !== all[0], (item) => moveItem(item, (index) => index - 1)),
    itemTool("lower", "↓", "Move down", (item, all) => item !== all.at(-1), (item) => moveItem(item, (index) => index + 1)),
    itemTool("remove", "✕", "Remove", (_, all) => all.length > getList().fewest, removeItem),
  ];
}

// The view of a list, such as the factions: a group for each item, and a way to add another.
function listView() {
  let list;
  const elementsFor = viewCache((control) =>
    groupView(control, (getItem) => itemTools(() => list, getItem), list.children.length < 4));
  const items = element("div", {className: "items"});
  const menu = element("select", {ariaLabel: "What to add"});
  const add = button("Add", () => addItem(() => pathOf(list.uid), menu.value));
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
    add.textContent = menu.hidden ? `Add ${list.options[0].replace("faction", "side")}` : "Add";
    adder.hidden = !list.options.length;
  }
  return {node: element("div", {}, items, adder), update};
}

// A group starts folded if it is seldom wanted, or is one of the many sections of a shot or a panel.
function startsOpen({at, type, label, rank}) {
  if (type === "pair" || label === "board" || label === "caption_style" || rank === null) return false;
  return label === "simulation" || !/^((shots|panels)\.\d+\.)+\w+$/.test(at);
}

// The view of a section, a pair or a list, under a title that folds it. `moreTools` is given a
// function that returns the present control, and returns further buttons for the title's line.
function groupView(initial, moreTools = () => [], isOpen = startsOpen(initial)) {
  let control = initial;
  const getControl = () => control;
  const contents = initial.type === "list" ? listView() : settingsView(initial.uid);
  const body = element("div", {className: "body folded"}, contents.node);
  const title = element("button", {className: "title"});
  const setOpen = makeFoldable(title, body, initial.uid, isOpen);
  const tools = [
    resetTool(getControl),
    tool("add", getControl,
      (group) => group.isUnset && {text: "+ Add", help: `Add ${group.title}`},
      (group) => {
        setOpen(true);
        editControl(group, {value: group.firstValue});
      }),
    switchTool(getControl),
    tool("clear", getControl,
      (group) => group.unset && !group.isUnset && !group.switch && {text: "remove", help: `Remove ${group.title}`},
      (group) => editControl(group, {value: null})),
    keyframeTool(getControl),
    ...moreTools(getControl),
  ];
  const head = element("div", {className: "head"}, title, ...tools.map(({node}) => node));
  const node = element("div", {className: "group"}, head, body);

  function update(latest) {
    control = latest;
    node.classList.toggle("unset", Boolean(control.isUnset));
    node.classList.toggle("pair", control.type === "pair");
    title.id = `${control.path}:title`;
    title.textContent = control.title;
    title.title = control.help ?? "";
    title.disabled = Boolean(control.isUnset);
    for (const view of [...tools, contents]) view.update(control);
  }
  return {node, update};
}

// Unfolds every group that an element is inside.
export function unfoldAround(node) {
  for (let ancestor = node; ancestor; ancestor = ancestor.parentElement) {
    if (ancestor.matches("details")) ancestor.open = true;
    if (!ancestor.matches(".folded[hidden]")) continue;
    const heading = ancestor.previousElementSibling;
    (heading.querySelector(".title") ?? heading).click();
  }
}
