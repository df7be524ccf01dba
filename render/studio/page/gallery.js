// The presets and any unsaved work, to start from.

import {keepDraft, openDocument, restore, whenWas} from "./document.js";
import {button, byId, element, showImage} from "./dom.js";
import {ask, request} from "./server.js";
import {emit, state} from "./state.js";

// These show the most of what can be made. The rest follow by name.
const FIRST = ["wavy", "ink", "ribbons", "neon", "red-black", "poster", "woodcut", "embroidery", "story", "triptych"];
const gallery = byId("gallery");
let waiting = [];

function fail(refusal) {
  byId("gallery-problem").hidden = false;
  byId("gallery-problem").textContent = refusal.words;
}

async function open(choice) {
  if (state.disk) await keepDraft();
  openDocument((await ask("open", choice)).disk.id);
}

function draftRow(draft) {
  const discard = async () => showDrafts(await ask("drafts", {discard: draft.id}));
  const words = element("span", {}, `Unsaved work on ${draft.name}, from ${whenWas(draft)}`);
  return element("div", {}, words, button("Restore", () => restore(draft).catch(fail)), button("Discard", discard));
}

function showDrafts({drafts}) {
  byId("unsaved").replaceChildren(...drafts.map(draftRow));
}

// Those in view come first.
async function fillThumbnails() {
  const isInView = ({image}) => Math.abs(image.getBoundingClientRect().top - innerHeight / 2) < innerHeight;
  while (waiting.length && !gallery.hidden) {
    const [{name, image}] = waiting.splice(Math.max(0, waiting.findIndex(isInView)), 1);
    await showImage(image, await request("thumbnail", {preset: name}));
  }
}

export async function showGallery(isShown) {
  gallery.hidden = !isShown;
  byId("studio").hidden = isShown;
  byId("close-gallery").hidden = !state.disk;
  if (!isShown) return emit("shown");
  showDrafts(await ask("drafts"));
  await fillThumbnails();
}

export function setUpGallery({presets}) {
  const place = ({name}) => [...FIRST, name].indexOf(name);
  waiting = presets.toSorted((a, b) => place(a) - place(b)).map(({name, about}) => {
    const image = element("img", {alt: ""});
    const tile = button(image, () => open({preset: name}).catch(fail), {name});
    tile.append(name, element("small", {}, about));
    byId("presets").append(tile);
    return {name, image};
  });
  byId("start-plain").onclick = () => open({plain: true}).catch(fail);
  byId("open-gallery").onclick = () => showGallery(true).catch(fail);
  byId("close-gallery").onclick = () => showGallery(false);
}
