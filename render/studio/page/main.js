// The page's entry point. It asks the server what is open, and starts every other module.
// It also wires up the side panel's tabs.

import {setUpChoices} from "./choices.js";
import {setUpDocument} from "./document.js";
import {byId} from "./dom.js";
import {setUpEditor} from "./editor.js";
import {refresh} from "./edits.js";
import {setUpExport} from "./export.js";
import {setUpExportList} from "./exports.js";
import {setUpGallery, showGallery} from "./gallery.js";
import {setUpHandles} from "./handles.js";
import {resumeTyping} from "./inputs.js";
import {revealControl, setUpInspector} from "./inspector.js";
import {setUpPicture} from "./picture.js";
import {setUpPlayback} from "./playback.js";
import {setUpSelection} from "./selection.js";
import {ask, identity} from "./server.js";
import {emit, on} from "./state.js";
import {setUpTimeline} from "./timeline.js";
import {setUpToolbar} from "./toolbar.js";
import {setUpTree} from "./tree.js";
import {setUpUnchangedNote} from "./unchanged.js";
import {setUpUploads} from "./uploads.js";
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

const start = await ask("start");
identity.document = start.disk?.id ?? "";
// The address ends in the document's id, so opening another document starts the page afresh.
addEventListener("hashchange", () => location.reload());
setUpGallery(start);
setUpExportList();
if (start.disk) {
  history.replaceState(null, "", `#${identity.document}`);
  byId("studio").hidden = false;
  setUpEditor();
  setUpDocument(start);
  setUpExport(start);
  setUpPlayback();
  setUpPicture();
  setUpViewer();
  setUpHandles();
  setUpTimeline();
  setUpSelection();
  setUpTree();
  setUpInspector(start);
  setUpChoices();
  setUpToolbar();
  setUpUnchangedNote();
  setUpUploads(start);
  setUpTabs(start.disk.isCopy ? "pictures" : "controls");
  await refresh();
  await resumeTyping(revealControl);
} else {
  await showGallery(true);
}
