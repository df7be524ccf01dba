// The gallery: a screen of presets to start from, with any unsaved work above them.

import {button, byId, element} from "./dom.js";
import {draftDate, restoreDraft, switchDocument} from "./drafts.js";
import {showList} from "./exports.js";
import {capitalised} from "./messages.js";
import {ask} from "./server.js";
import {emit, state} from "./state.js";

const gallery = byId("gallery");

function showProblem(refusal) {
  byId("gallery-problem").hidden = false;
  byId("gallery-problem").textContent = capitalised(refusal.fullMessage);
}

// Work that another tab has open stays with that tab, so only a copy of it can be opened here.
function draftRow(draft) {
  const restore = () => restoreDraft(draft).catch(showProblem);
  const discard = () => ask("drafts", {discard: draft.id}).then(showDrafts, showProblem);
  const when = draft.isOpen ? "open in another tab" : `from ${draftDate(draft)}`;
  const title = element("span", {}, `Unsaved work on ${draft.name}, ${when}`);
  const buttons = draft.isOpen ? [button("Open a copy", restore)] : [button("Restore", restore), button("Discard", discard)];
  return element("div", {}, title, ...buttons);
}

function showDrafts({drafts}) {
  byId("unsaved").replaceChildren(...drafts.map(draftRow));
}

// Shows the gallery in place of the editor, or the editor in place of the gallery.
export async function showGallery(isShown) {
  gallery.hidden = !isShown;
  byId("studio").hidden = isShown;
  byId("close-gallery").hidden = !state.disk;
  byId("gallery-problem").hidden = true;
  showList();
  if (!isShown) return emit("tab shown");
  showDrafts(await ask("drafts"));
}

// Returns a preset's button. Its picture comes with the program, so the gallery plays no game.
function presetTile({name, about}) {
  const image = element("img", {alt: "", loading: "lazy", src: `presets/${name}.webp`});
  const tile = button(image, () => switchDocument("open", {preset: name}).catch(showProblem), {name});
  tile.append(name, element("small", {}, about));
  return tile;
}

// Lists the presets under their purposes, and wires up the buttons that open and close the gallery.
export function setUpGallery({presets, purposes}) {
  for (const [purpose, names] of Object.entries(purposes)) {
    const tiles = names.map((name) => presetTile(presets.find((preset) => preset.name === name)));
    byId("presets").append(element("h2", {}, purpose), ...tiles);
  }
  byId("start-plain").onclick = () => switchDocument("open", {plain: true}).catch(showProblem);
  byId("open-gallery").onclick = () => showGallery(true).catch(showProblem);
  byId("close-gallery").onclick = () => showGallery(false);
}
