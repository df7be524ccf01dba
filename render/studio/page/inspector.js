// The Design tab: the settings of the selected row, and of nothing else.

import {settingsView, unfoldAround} from "./controls.js";
import {button, byId, element, setChildren} from "./dom.js";
import {edit} from "./edits.js";
import {icon} from "./icons.js";
import {findIn} from "./items.js";
import {partOf} from "./outline.js";
import {isOverridden, reset} from "./overrides.js";
import {selectedRow, selection, selectOwnerOf} from "./selection.js";
import {emit, on, state} from "./state.js";

// The lists that a part may have in place of the scene's, each with the words for it.
const OWN_LISTS = {layers: "layers", overlay: "layers over the page", panels: "panels"};
// The view of the settings, and the uid of the row that it is for.
let shown = {uid: null, view: null};

// Returns the words that say where a change to a row's settings will show.
function scopeOf({control}) {
  const part = findIn(state.controls, "at", partOf(control?.at ?? ""));
  if (part && part !== control) return `Only in ${part.heading}`;
  if (part) return "Changes here override the scene";
  if (control?.at.startsWith("overlay")) return "Over the whole page";
  const name = ["shots", "panels"].find((list) => findIn(state.controls, "at", list)?.children.length);
  return name && selection.uid !== "@files" ? `For all ${name}` : "";
}

// Returns a notice for each list that a part has of its own, with a button that resets the list.
function ownListNotices({control}) {
  const lists = control?.isPart ? control.children.filter(({label, at}) => label in OWN_LISTS && isOverridden(at)) : [];
  return lists.map((list) => {
    const words = `It has its own ${OWN_LISTS[list.label]}, so changes to the scene's do not reach it.`;
    const resetButton = button("Reset", () => reset(list), {id: `${list.path}:reset`});
    return element("div", {className: "notice"}, element("span", {}, words), resetButton);
  });
}

function showSelection() {
  const row = selectedRow();
  // Until the new row's controls come, the old ones stay in view but cannot be used.
  byId("settings").inert = !row;
  if (!row) return;
  if (shown.uid !== row.uid) {
    shown = {uid: row.uid, view: settingsView(row.uid)};
    byId("settings").scrollTop = 0;
  }
  byId("selected-name").replaceChildren(icon(row.icon), element("span", {}, row.heading));
  byId("scope").textContent = scopeOf(row);
  byId("own-lists").replaceChildren(...ownListNotices(row));
  byId("shape-row").hidden = row.uid !== "@page";
  shown.view.update({path: row.control?.path ?? row.uid, children: row.settings});
  setChildren(byId("controls"), [shown.view.node]);
}

// Brings the element that has an id into view, by selecting its row and unfolding its groups.
// Resolves to the element, or to null if there is none.
export async function revealControl(id) {
  await selectOwnerOf(id.split(":")[0]);
  const node = byId(id);
  if (!byId("settings").contains(node)) return node;
  emit("show tab", "controls");
  unfoldAround(node);
  node.scrollIntoView({block: "nearest"});
  return node;
}

// Keeps the Design tab up to date. `start` is the answer to the route of that name.
export function setUpInspector(start) {
  const menu = byId("shape");
  menu.append(...start.shapes.map((name) => new Option(name)));
  menu.onchange = () => {
    edit({path: "outputs", shape: menu.value});
    menu.value = "";
  };
  on("selection", showSelection);
}
