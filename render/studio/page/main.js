// Starts each part of the page.

import {setUpChoices} from "./choices.js";
import {addTo, reveal, revealGroup, setUpControls} from "./controls.js";
import {setUpDocument} from "./document.js";
import {byId} from "./dom.js";
import {chooseFile, setUpDropping} from "./dropping.js";
import {edit, refresh} from "./editing.js";
import {setUpEditor} from "./editor.js";
import {setUpExport} from "./export.js";
import {setUpGallery, showGallery} from "./gallery.js";
import {setUpHandles} from "./handles.js";
import {resumeTyping} from "./inputs.js";
import {setUpLooking} from "./looking.js";
import {setUpPicture} from "./picture.js";
import {setUpPlayback} from "./playback.js";
import {ask, identity} from "./server.js";
import {emit, on, state, withinFocus} from "./state.js";
import {setUpTimeline} from "./timeline.js";

const PANELS = {pictures: "pictures", controls: "settings", yaml: "editor"};

function showPanel(chosen) {
  for (const [name, id] of Object.entries(PANELS)) {
    byId(id).hidden = name !== chosen;
    byId(`show-${name}`).ariaPressed = name === chosen;
  }
  emit("shown");
}

function setUpPanels(first) {
  for (const name of Object.keys(PANELS)) byId(`show-${name}`).onclick = () => showPanel(name);
  on("show", showPanel);
  showPanel(first);
}

function setUpShapes({shapes}) {
  const menu = byId("shape");
  menu.append(...shapes.map((name) => new Option(name)));
  menu.onchange = () => {
    edit({path: "outputs", shape: menu.value});
    menu.value = "";
  };
}

function setUpShortcuts() {
  const isPanel = () => /panels\.\d+$/.test(state.focus);
  const hasPanels = () => document.querySelector(`[data-at="${withinFocus("panels")}.0"]`);
  byId("add-text").onclick = () => addTo(withinFocus(hasPanels() ? "overlay" : "layers"), "text");
  byId("add-panel").onclick = () => addTo(withinFocus("panels"), "panel");
  byId("add-film").onclick = () => edit({path: "animation", value: {duration: 6}}).then(() => revealGroup("animation"));
  byId("add-file").onclick = () => chooseFile();
  on("controls", () => {
    byId("add-panel").hidden = isPanel();
    byId("add-film").hidden = Boolean(state.timeline);
  });
}

const start = await ask("start");
identity.document = start.disk?.id ?? "";
addEventListener("hashchange", () => location.reload());
setUpGallery(start);
if (start.disk) {
  history.replaceState(null, "", `#${identity.document}`);
  byId("studio").hidden = false;
  setUpEditor();
  setUpDocument(start);
  setUpPlayback();
  setUpPicture();
  setUpLooking();
  setUpHandles();
  setUpTimeline();
  setUpControls();
  setUpChoices();
  setUpShapes(start);
  setUpShortcuts();
  setUpDropping(start);
  setUpPanels(start.disk.isCopy ? "pictures" : "controls");
  await refresh();
  resumeTyping(reveal);
  await setUpExport(start);
} else {
  await showGallery(true);
}
