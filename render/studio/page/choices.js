// The Ideas tab: looks, palettes, pieces and variations, as thumbnails of the user's own scene.

import {button, byId, coalesced, element, showImage} from "./dom.js";
import {edit} from "./edits.js";
import {ask, request, wasCancelled} from "./server.js";
import {emit, on, state} from "./state.js";

const CATEGORIES = {looks: "Looks", palettes: "Palettes", pieces: "Pieces", variations: "Variations"};
const grid = byId("choices");
// What the tab should offer. `path` is the control that asked for it, if one did.
let query = {of: "looks", path: null, seed: 0};
// The tiles that are in the grid, or null before there are any:
//   source     The request that they were made from.
//   validFor   The latest request that they are still right for.
//   pending    Those that have no thumbnail yet.
//   isPicking  Whether the edits of one of them are on their way.
let tiles = null;

const newSeed = () => Math.floor(Math.random() * 1e9);
const currentRequest = () => ({...query, text: state.validText, focus: state.focus, time: state.time});
const isTabShown = () => !byId("pictures").hidden && !byId("studio").hidden;

// Returns whether the grid's tiles should stay as they are.
function areTilesCurrent() {
  if (!tiles) return false;
  if (tiles.isPicking) return true;
  return isTabShown() && JSON.stringify(tiles.validFor) === JSON.stringify(currentRequest());
}

// Makes a choice's edits. Picking a variation brings new ones. Any other pick leaves the rest of the
// thumbnails true, so they stay.
async function pick(tile, choice) {
  const picked = tiles;
  const pickedFrom = query;
  if (query.of === "variations") query = {...query, seed: newSeed()};
  else picked.isPicking = true;
  const refusal = await edit(choice.edits);
  picked.isPicking = false;
  // The query is new after a variation, or if another category was opened while the edit was made.
  if (query !== pickedFrom || refusal) return fillGrid();
  picked.validFor = currentRequest();
  for (const other of grid.children) other.ariaPressed = other === tile && state.hadEffect;
}

function makeTile(choice) {
  const image = element("img", {alt: ""});
  const tile = button(image, () => pick(tile, choice), {name: choice.name});
  tile.append(choice.name);
  return {tile, image, choice};
}

async function loadThumbnail({tile, image, choice}, {text, time}) {
  try {
    const response = await request("thumbnail", {text, time, edits: choice.edits});
    if (wasCancelled(response)) tile.append(element("small", {}, "too slow to sketch"));
    else await showImage(image, response);
  } catch (refusal) {
    tile.append(element("small", {}, refusal.message));
  }
}

// Loads the tiles' thumbnails one at a time. New tiles do not wait for a slow one.
const loadThumbnails = coalesced(async () => {
  while (tiles?.pending.length && areTilesCurrent()) await loadThumbnail(tiles.pending.shift(), tiles.source);
});

// Makes new tiles if they are needed, and starts to load their thumbnails.
const fillGrid = coalesced(async () => {
  if (!isTabShown() || state.validText === null || state.isPlaying) return;
  if (!areTilesCurrent()) {
    const source = currentRequest();
    const {choices} = await ask("choices", source).catch(() => ({choices: []}));
    tiles = {source, validFor: source, pending: choices.map(makeTile), isPicking: false};
    grid.replaceChildren(...tiles.pending.map(({tile}) => tile));
    if (!choices.length) grid.append(element("p", {className: "hint"}, "This scene has none to choose."));
  }
  loadThumbnails();
});

// Opens the Ideas tab at a category. With a `path`, the choices change only that value.
export function chooseFromPictures(category, path = null) {
  // Another category's tiles must not be picked by mistake while the new ones are on their way.
  if (category !== query.of) grid.replaceChildren();
  query = {of: category, path, seed: newSeed()};
  for (const chip of byId("kinds").children) chip.ariaPressed = chip.name === category;
  emit("show tab", "pictures");
}

// Makes the buttons for the categories, and keeps the grid up to date with the scene.
export function setUpChoices() {
  const chips = Object.entries(CATEGORIES).map(([name, title]) =>
    element("button", {name, ariaPressed: name === query.of, onclick: () => chooseFromPictures(name)}, title));
  byId("kinds").append(...chips);
  on("controls", fillGrid);
  on("tab shown", fillGrid);
  on("focus", () => (query = {...query, path: null}));
}
