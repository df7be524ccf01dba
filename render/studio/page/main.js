// The page's entry point. It asks the server what is open, and starts every other module.
// It also wires up the side panel's tabs and the buttons above the controls.

import {setUpChoices} from "./choices.js";
import {addItem, revealElement, revealGroup, setUpControls} from "./controls.js";
import {setUpDocument} from "./document.js";
import {byId} from "./dom.js";
import {setUpEditor} from "./editor.js";
import {edit, refresh} from "./edits.js";
import {setUpExport} from "./export.js";
import {setUpGallery, showGallery} from "./gallery.js";
import {setUpHandles} from "./handles.js";
import {resumeTyping} from "./inputs.js";
import {setUpPicture} from "./picture.js";
import {setUpPlayback} from "./playback.js";
import {ask, identity} from "./server.js";
import {emit, on, pathInFocus, state} from "./state.js";
import {setUpTimeline} from "./timeline.js";
import {chooseFile, setUpUploads} from "./uploads.js";
import {setUpViewer} from "./viewer.js";

// The id of each tab's element in the side panel, by the tab's name.
// The layer list is a tab only in a narrow window, so layout.css decides whether it shows.
const TABS = {layers: null, controls: "settings", pictures: "pictures", yaml: "editor"};
const narrowWindow = matchMedia("(max-width: 999px)");

function showTab(wanted) {
  const chosen = wanted === "layers" && !narrowWindow.matches ? "controls" : wanted;
  byId("studio").dataset.tab = chosen;
  for (const [name, id] of Object.entries(TABS)) {
    if (id) byId(id).hidden = name !== chosen;
    byId(`show-${name}`).ariaPressed = name === chosen;
  }
  emit("tab shown");
}

function setUpTabs(first) {
  for (const name of Object.keys(TABS)) byId(`show-${name}`).onclick = () => showTab(name);
  on("show tab", showTab);
  narrowWindow.onchange = () => showTab(byId("studio").dataset.tab);
  showTab(first);
}

function setUpShapeMenu({shapes}) {
  const menu = byId("shape");
  menu.append(...shapes.map((name) => new Option(name)));
  menu.onchange = () => {
    edit({path: "outputs", shape: menu.value});
    menu.value = "";
  };
}

// On a page of several panels, a new text goes over the whole page, and not into each panel.
function addText() {
  const hasPanels = document.querySelector(`[data-at="${pathInFocus("panels")}.0"]`);
  addItem(pathInFocus(hasPanels ? "overlay" : "layers"), "text");
}

async function addFilm() {
  await edit({path: "animation", value: {duration: 6}});
  revealGroup("animation");
}

function setUpAddButtons() {
  byId("add-text").onclick = addText;
  byId("add-panel").onclick = () => addItem(pathInFocus("panels"), "panel");
  byId("add-film").onclick = addFilm;
  byId("add-file").onclick = () => chooseFile();
  on("controls", () => {
    byId("add-panel").hidden = /panels\.\d+$/.test(state.focus);
    byId("add-film").hidden = Boolean(state.timeline);
  });
}

const start = await ask("start");
identity.document = start.disk?.id ?? "";
// The address ends in the document's id, so opening another document starts the page afresh.
addEventListener("hashchange", () => location.reload());
setUpGallery(start);
if (start.disk) {
  history.replaceState(null, "", `#${identity.document}`);
  byId("studio").hidden = false;
  setUpEditor();
  setUpDocument(start);
  setUpPlayback();
  setUpPicture();
  setUpViewer();
  setUpHandles();
  setUpTimeline();
  setUpControls();
  setUpChoices();
  setUpShapeMenu(start);
  setUpAddButtons();
  setUpUploads(start);
  setUpTabs(start.disk.isCopy ? "pictures" : "controls");
  await refresh();
  resumeTyping(revealElement);
  await setUpExport(start);
} else {
  await showGallery(true);
}
