// The layer list: shows the outline of outline.js as rows that are selected, dragged and hidden.
// A row's element is kept for as long as its item exists, so it keeps the keyboard's focus.

import {duplicateItem, moveItem, removeItem, toggleHidden} from "./actions.js";
import {button, byId, element, setChildren, shortcutKey} from "./dom.js";
import {icon} from "./icons.js";
import {placeOf} from "./items.js";
import {showNotes} from "./messages.js";
import {isLayerList} from "./outline.js";
import {hasOverrides, isInheritedList, reset} from "./overrides.js";
import {dragToReorder} from "./reorder.js";
import {select, selection} from "./selection.js";
import {emit, on} from "./state.js";

// The views of rows and of groups, each {node, update}, by uid.
let views = new Map();

// Returns the element for a row or a group, brought up to date. `earlier` has the views to reuse.
function elementFor(uid, model, makeView, earlier) {
  const view = earlier.get(uid) ?? makeView(model);
  views.set(uid, view);
  view.update(model, earlier);
  return view.node;
}

// Selects a row and shows its settings. A shot or a panel first opens, to show the rows inside it.
function choose(row) {
  const opens = row.control?.isPart && selection.uid !== row.uid;
  const isListInTab = byId("studio").dataset.tab === "layers";
  if (!(opens && isListInTab)) emit("show tab", "controls");
  select(row.uid);
}

function sceneRowView(row) {
  const node = button(icon(row.icon), () => choose(row), {id: `${row.uid}:row`});
  node.append(row.heading);
  return {node, update: () => (node.ariaCurrent = selection.uid === row.uid)};
}

function remove({control, list}) {
  if (list.children.length > list.fewest || isInheritedList(list.at)) removeItem(control);
  else showNotes(["A picture needs one layer. Add another before you remove this one, or hide it."]);
}

// Gives the keyboard's focus to the row that is some rows below another.
function focusNeighbour(name, rowsDown) {
  const names = [...byId("tree").querySelectorAll(".name")];
  names[names.indexOf(name) + rowsDown]?.focus();
}

function handleKey(row, event) {
  const rowsDown = {ArrowUp: -1, ArrowDown: 1}[event.key];
  const hasCommandKey = event.ctrlKey || event.metaKey;
  const step = isLayerList(row.list) ? -rowsDown : rowsDown;
  if (rowsDown && event.altKey) moveItem(row.control, (index) => index + step);
  else if (rowsDown) focusNeighbour(event.target, rowsDown);
  else if (event.key === "Delete" || event.key === "Backspace") remove(row);
  else if (shortcutKey(event) === "d" && !event.shiftKey && hasCommandKey) duplicateItem(row.control);
  else if (shortcutKey(event) === "h" && !hasCommandKey && row.control.mark) toggleHidden(row.control);
  else return;
  event.preventDefault();
}

function itemRowView(initial) {
  let row = initial;
  let wasDragged = false;
  const grip = element("span", {className: "grip"});
  const heading = element("span", {className: "heading"});
  const detail = element("span", {className: "detail"});
  const name = element("button", {className: "name"}, grip, heading, detail);
  const tool = (action) => button("", action, {className: "small"});
  const tools = {
    duplicate: tool(() => duplicateItem(row.control)),
    remove: tool(() => remove(row)),
    reset: tool(() => reset(row.control)),
    hide: element("button", {className: "small", onclick: () => toggleHidden(row.control)}),
  };
  const line = element("div", {className: "line"}, name, ...Object.values(tools));
  const inner = element("div", {className: "inner"});
  const node = element("li", {}, line, inner);
  node.dataset.uid = row.uid;

  name.onclick = (event) => {
    // The browser ends a drag with a click. One from the keyboard has no `detail`.
    if (!(wasDragged && event.detail)) choose(row);
  };
  name.onkeydown = (event) => handleKey(row, event);
  name.onpointerdown = (event) => {
    wasDragged = false;
    // A finger drags a row by its icon, since elsewhere it scrolls the list.
    if (event.pointerType === "touch" && !grip.contains(event.target)) return;
    dragToReorder(node, name, event, (target) => {
      wasDragged = true;
      moveItem(row.control, (index) => placeOf(target.dataset.uid)?.index ?? index);
    });
  };

  function showTool(key, iconName, verb, isShown = true) {
    const help = `${verb} ${row.heading}`;
    const id = `${row.control.path}:${key === "reset" ? "reset-all" : key}`;
    Object.assign(tools[key], {id, title: help, ariaLabel: help, hidden: !isShown, name: key});
    showIcon(tools[key], iconName);
  }

  function update(latest, earlier) {
    row = latest;
    const {at, path, mark, isHidden, isPart} = row.control;
    name.id = `${path}:row`;
    name.ariaCurrent = selection.uid === row.uid;
    name.ariaExpanded = isPart ? row.groups.length > 0 : null;
    name.title = `${row.heading} ${row.detail}`;
    showIcon(grip, row.icon);
    heading.textContent = row.heading;
    showDetail(detail, row.detail);
    line.classList.toggle("off", Boolean(isHidden));
    showTool("duplicate", "duplicate", "Duplicate");
    showTool("remove", "remove", "Remove", !isInheritedList(row.list.at));
    showTool("reset", "reset", "Reset the overrides of", Boolean(mark) && hasOverrides(at));
    showTool("hide", isHidden ? "hidden" : "shown", isHidden ? "Show" : "Hide", Boolean(mark));
    setChildren(inner, groupElements(row.groups, earlier));
  }
  return {node, update};
}

// An icon is replaced only when it changes, since replacing it under a press would lose the click.
function showIcon(parent, name) {
  if (parent.dataset.icon !== name) parent.replaceChildren(icon(name));
  parent.dataset.icon = name;
}

// Shows a row's detail: some words, or a swatch if it is a colour.
function showDetail(node, detail) {
  const isColour = /^#[0-9a-f]+$/.test(detail);
  node.classList.toggle("swatch", isColour);
  node.style.backgroundColor = isColour ? detail : "";
  node.textContent = isColour ? "" : detail;
}

function groupView() {
  const title = element("h3");
  const rows = element("ul");
  function update(group, earlier) {
    title.textContent = isInheritedList(group.list.at) ? `${group.title}, inherited` : group.title;
    setChildren(rows, group.rows.map((row) => elementFor(row.uid, row, itemRowView, earlier)));
  }
  return {node: element("div", {}, title, rows), update};
}

const groupElements = (groups, earlier) => groups.map((group) => elementFor(group.list.uid, group, groupView, earlier));

let shownSelection = null;

function showOutline() {
  if (!selection.outline) return;
  const {sceneRows, groups} = selection.outline;
  const focused = byId("tree").contains(document.activeElement) ? document.activeElement : null;
  const earlier = views;
  views = new Map();
  setChildren(byId("scene-rows"), sceneRows.map((row) => elementFor(row.uid, row, sceneRowView, earlier)));
  setChildren(byId("tree"), groupElements(groups, earlier));
  // An element that is moved loses the focus. If it has gone, the selected row takes over.
  const selected = byId("tree").querySelector("[aria-current=true]");
  if (focused) (focused.isConnected ? focused : selected)?.focus();
  if (selection.uid !== shownSelection) selected?.scrollIntoView({block: "nearest"});
  shownSelection = selection.uid;
}

// Keeps the layer list up to date.
export function setUpTree() {
  on("selection", showOutline);
}
