// Says so when an edit has changed the scene but not one pixel of the picture.
// The server explains the cases that it can foresee, in controls/reach.py. This catches the rest.

import {byId} from "./dom.js";
import {showNotes} from "./messages.js";
import {on, state} from "./state.js";

// The edits that should show, and the settings that are not meant to.
const VISIBLE_EDITS = ["value", "yaml", "add", "move", "look", "toggle move"];
const UNSEEN_PATH = /^outputs|^shots$|(^|\.)(animation|sound|name|markup|margin|duration|dissolve)(\.|$)/;
// The picture from before the latest edit, as {text, pixels, isNewLayer}, until the next one comes.
let before = null;

function shownPixels() {
  const image = byId("picture");
  const context = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
  context.drawImage(image, 0, 0);
  return new Uint32Array(context.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data.buffer);
}

const shouldShow = (edit) => VISIBLE_EDITS.some((name) => name in edit) && !UNSEEN_PATH.test(edit.path);

function rememberPicture({edits, notes}) {
  const isUpToDate = byId("picture").naturalWidth && !byId("preview").matches(".busy") && !state.isPlaying;
  if (!isUpToDate || notes.length || !edits.some(shouldShow)) return;
  before = {text: state.text, pixels: shownPixels(), isNewLayer: edits.some((edit) => "add" in edit)};
}

function comparePictures() {
  const earlier = before;
  before = null;
  // The image has no pixels if a newer picture has already begun to load.
  if (earlier?.text !== state.text || !byId("picture").naturalWidth) return;
  const pixels = shownPixels();
  if (pixels.length !== earlier.pixels.length || pixels.some((pixel, index) => pixel !== earlier.pixels[index])) return;
  const when = state.timeline ? " at this moment" : "";
  const why = earlier.isNewLayer ? " What was added may be too small, or have the colour of what is under it." : "";
  showNotes([`That is changed, but the picture looks the same${when}.${why}`]);
}

// Compares the picture from before each edit with the one after.
export function setUpUnchangedNote() {
  on("edited", rememberPicture);
  on("picture", comparePictures);
}
