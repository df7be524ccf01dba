// The main picture: asks the server for it, and shows it with its facts, warnings and progress.
// The browser draws none of it.

import {byId, coalesced, showImage, sleep} from "./dom.js";
import {undo} from "./edits.js";
import {showError, showNotes, showOffer} from "./messages.js";
import {ask, request, wasCancelled} from "./server.js";
import {emit, on, state} from "./state.js";

// A newer request waits this long for the one before. Then it is sent, and the server drops the old.
const WAIT_MILLISECONDS = 400;
// A hurried picture can be a level or two off, so the exact one follows after this long a rest.
const REST_MILLISECONDS = 300;
// While the view moves, a picture that took longer than this is first drawn with fewer pixels across.
const SLUGGISH_MILLISECONDS = 120;
const COARSENESS = 3;
// The exact picture follows a coarse one once the view has rested for this long.
const COARSE_REST_MILLISECONDS = 100;
// A picture that takes longer than this shows its progress.
const SLOW_MILLISECONDS = 600;

const preview = byId("preview");
const image = byId("picture");
// Requests are numbered. These are the numbers of the latest, and of the one that is on screen.
let latestNumber = 0;
let shownNumber = 0;
let latestFetch;
let hurry = false;
let restTimer;
// The view of the latest request, and how long the server took over the last picture at full size.
let latestView = null;
let fullMilliseconds = 0;
// Lets the next request go at once, if the one under way is for an exact picture.
let stopWaiting = null;

async function fetchPicture() {
  const number = ++latestNumber;
  const {validText: text, time, view} = state;
  const isCoarse = hurry && view !== latestView && fullMilliseconds > SLUGGISH_MILLISECONDS;
  const scale = isCoarse ? 1 / COARSENESS : devicePixelRatio;
  const room = [preview.clientWidth, preview.clientHeight].map((side) => side * scale);
  const began = performance.now();
  latestView = view;
  clearTimeout(restTimer);
  preview.classList.add("busy");
  watchProgress(number);
  try {
    const response = await request("picture", {text, time, look: view, room, hurry});
    // A picture that was too slow ever to be finished must count as slow too.
    if (wasCancelled(response) && !isCoarse) fullMilliseconds = Math.max(fullMilliseconds, performance.now() - began);
    if (wasCancelled(response) || number < shownNumber) return;
    shownNumber = number;
    await showImage(image, response);
    const about = JSON.parse(response.headers.get("X-About"));
    if (!isCoarse) fullMilliseconds = 1000 * about.seconds;
    showAbout({...about, isCoarse, milliseconds: performance.now() - began, look: view, subject: `${time} ${text}`});
    const rest = isCoarse ? COARSE_REST_MILLISECONDS : REST_MILLISECONDS;
    if ((about.hurried || isCoarse) && number === latestNumber) restTimer = setTimeout(redraw, rest);
  } catch (refusal) {
    if (number === latestNumber) showError(refusal);
    emit("no picture");
  } finally {
    if (number === latestNumber) preview.classList.remove("busy");
  }
}

// Makes the sheet, which holds the picture and its handles, as large as will fit.
function fitSheet() {
  if (!image.naturalWidth) return;
  const zoom = Math.min(preview.clientWidth / image.naturalWidth, preview.clientHeight / image.naturalHeight);
  byId("sheet").style.width = `${image.naturalWidth * zoom}px`;
  byId("sheet").style.height = `${image.naturalHeight * zoom}px`;
}

// Shows what the server said about a new picture, and passes that on to the other modules.
function showAbout(about) {
  if (!about.isCoarse) fitSheet();
  image.classList.toggle("clear", about.transparent);
  image.alt = about.facts;
  byId("facts").textContent = about.facts;
  const warnings = byId("warnings");
  warnings.hidden = !about.warnings.length;
  warnings.textContent = `⚠ ${about.warnings.length}`;
  warnings.title = about.warnings.join("\n");
  warnings.onclick = () => showNotes(about.warnings);
  emit("picture", about);
}

const isBusy = () => preview.classList.contains("busy");

// Polls the server for the progress of a slow request, for as long as that is the latest.
async function watchProgress(number) {
  await sleep(SLOW_MILLISECONDS);
  while (number === latestNumber && isBusy()) {
    const {task = "Drawing", share: fraction} = await ask("progress").catch(() => ({}));
    const bar = byId("share");
    byId("task").textContent = `${task}…`;
    if (fraction) bar.value = fraction;
    else bar.removeAttribute("value");
    byId("working").hidden = !isBusy();
    await sleep(200);
  }
  if (!isBusy()) byId("working").hidden = true;
}

async function stopDrawing() {
  emit("no picture");
  await ask("progress", {stop: true});
  await latestFetch;
  if (shownNumber === latestNumber) return; // It was finished before it could be stopped.
  const answers = {"Draw it": redraw, "Undo the change": undo};
  showOffer("Stopped, so this is not the scene's picture.", answers, {until: ["picture"]});
}

const fetchNewest = coalesced(() => {
  latestFetch = fetchPicture();
  const overtaken = new Promise((resolve) => (stopWaiting = hurry ? null : resolve));
  return Promise.race([latestFetch, sleep(WAIT_MILLISECONDS), overtaken]);
});

// Asks for the picture of the present state, and resolves once it has come. In a gesture, the server
// may hurry by reusing the layers that have not changed.
export async function redraw(inGesture = false) {
  if (state.validText === null || byId("studio").hidden) return;
  hurry = inGesture;
  if (state.view !== latestView) stopWaiting?.();
  await fetchNewest();
  await latestFetch;
}

// Redraws the picture whenever the scene or the size of the window changes.
export function setUpPicture() {
  on("scene", ({isNew, inGesture}) => {
    if (isNew) redraw(inGesture);
  });
  new ResizeObserver(() => {
    fitSheet();
    redraw();
  }).observe(preview);
  byId("stop").onclick = stopDrawing;
}
