// The buttons above the layer list, which add a text, a layer, a panel, a film or a file.

import {addItem} from "./actions.js";
import {button, byId} from "./dom.js";
import {edit} from "./edits.js";
import {icon} from "./icons.js";
import {findIn} from "./items.js";
import {select} from "./selection.js";
import {emit, on, pathInFocus, state} from "./state.js";
import {chooseFile} from "./uploads.js";

const listInFocus = (name) => findIn(state.controls, "at", pathInFocus(name));

// Returns the list that a mark is added to. On a page of several panels, a text or a legend goes
// over the whole page, and not into each panel.
function listFor(mark) {
  const isForOverlay = listInFocus("panels")?.children.length && listInFocus("overlay").options.includes(mark);
  return pathInFocus(isForOverlay ? "overlay" : "layers");
}

// Adds a layer and shows its settings. A new text's words are selected, ready to be typed over.
async function addLayer(mark) {
  showMarks(false);
  if (!(await addItem(() => listFor(mark), mark))) return;
  emit("show tab", "controls");
  if (mark === "text") byId("controls").querySelector("textarea")?.select();
}

// Opens or closes the menu of the marks that can be added to the part in focus.
function showMarks(isShown) {
  byId("marks").hidden = !isShown;
  byId("add-layer").ariaExpanded = isShown;
  if (!isShown) return;
  const marks = (listInFocus("layers") ?? listInFocus("overlay"))?.options ?? [];
  byId("marks").replaceChildren(...marks.map((mark) => {
    const choice = button(icon(mark), () => addLayer(mark), {name: mark});
    choice.append(mark);
    return choice;
  }));
}

// While a panel is in focus, a new one goes beside it.
function addPanel() {
  addItem(() => pathInFocus("panels").replace(/panels\.\d+\.panels$/, "panels"), "panel");
}

async function addFilm() {
  if (!(await edit({path: "animation", value: {duration: 6}}))) select("@film");
}

// Wires up the buttons.
export function setUpToolbar() {
  byId("add-text").onclick = () => addLayer("text");
  byId("add-layer").onclick = () => showMarks(byId("marks").hidden);
  byId("add-panel").onclick = addPanel;
  byId("add-film").onclick = addFilm;
  byId("add-file").onclick = () => chooseFile();
  byId("outline").addEventListener("keydown", (event) => {
    if (event.key === "Escape") showMarks(false);
  });
  on("focus", () => showMarks(false));
  on("controls", () => (byId("add-film").hidden = Boolean(state.timeline)));
}
