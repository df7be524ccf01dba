// Looks, palettes, pieces and variations, as thumbnails of the user's own scene.

import {button, byId, coalesced, element, showImage} from "./dom.js";
import {edit} from "./editing.js";
import {ask, isOvertaken, request} from "./server.js";
import {emit, on, state} from "./state.js";

const KINDS = {looks: "Looks", palettes: "Palettes", pieces: "Pieces", variations: "Variations"};
const grid = byId("choices");
// `path` is the control that they were asked for from, if any.
let asking = {of: "looks", path: null, seed: 0};
// What the thumbnails were made from.
let made = null;

const newSeed = () => Math.floor(Math.random() * 1e9);
const wanted = () => ({...asking, text: state.validText, focus: state.focus, time: state.time});
const isShown = () => !byId("pictures").hidden && !byId("studio").hidden;
const isCurrent = (own) => isShown() && JSON.stringify(own) === JSON.stringify(wanted());

// Picking one of the others leaves their pictures true, so they stay as they are.
async function pick(tile, choice) {
  const own = made;
  if (asking.of === "variations") asking = {...asking, seed: newSeed()};
  else own.isPicking = true;
  const refusal = await edit(choice.edits);
  own.isPicking = false;
  if (asking.of === "variations" || refusal) return fill();
  own.request = wanted();
  for (const other of grid.children) other.ariaPressed = other === tile;
}

function tileOf(choice) {
  const image = element("img", {alt: ""});
  const tile = button(image, () => pick(tile, choice), {name: choice.name});
  tile.append(choice.name);
  return {tile, image, choice};
}

async function sketch({tile, image, choice}, {text, time}) {
  try {
    const response = await request("thumbnail", {text, time, edits: choice.edits});
    if (isOvertaken(response)) tile.append(element("small", {}, "too slow to sketch"));
    else await showImage(image, response);
  } catch (refusal) {
    tile.append(element("small", {}, refusal.message));
  }
}

const fill = coalesced(async () => {
  if (!isShown() || state.validText === null || state.isPlaying) return;
  if (!made?.isPicking && !(made && isCurrent(made.request))) {
    const own = wanted();
    const {choices} = await ask("choices", own).catch(() => ({choices: []}));
    made = {request: own, source: own, left: choices.map(tileOf), isPicking: false};
    const none = element("p", {className: "hint"}, "This scene has none to choose.");
    grid.replaceChildren(...(choices.length ? made.left.map(({tile}) => tile) : [none]));
  }
  while (made.left.length && (made.isPicking || isCurrent(made.request))) await sketch(made.left.shift(), made.source);
});

export function chooseFromPictures(of, path = null) {
  asking = {of, path, seed: newSeed()};
  for (const chip of byId("kinds").children) chip.ariaPressed = chip.name === of;
  emit("show", "pictures");
}

export function setUpChoices() {
  const chips = Object.entries(KINDS).map(([name, title]) =>
    element("button", {name, ariaPressed: name === asking.of, onclick: () => chooseFromPictures(name)}, title));
  byId("kinds").append(...chips);
  on("controls", fill);
  on("shown", fill);
  on("focus", () => (asking = {...asking, path: null}));
}
