// Asks for the picture and shows it. Nothing is drawn here.

import {byId, coalesced, pause, showImage} from "./dom.js";
import {undo} from "./editing.js";
import {complain, offer, tell} from "./messages.js";
import {ask, isOvertaken, request} from "./server.js";
import {emit, on, state} from "./state.js";

// A slow picture is overtaken after this long: the server drops it for the newer one.
const PATIENCE = 400;
// A hurried picture can be a level or two off, so after this long a rest the exact one follows.
const REST = 300;
// After this long, its progress is shown.
const SLOW = 600;

const preview = byId("preview");
const image = byId("picture");
let asked = 0;
let shown = 0;
let hurry = false;
let resting;
let latest;

async function fetchPicture() {
  const own = ++asked;
  const room = [preview.clientWidth, preview.clientHeight].map((side) => side * devicePixelRatio);
  const {validText: text, time, look} = state;
  clearTimeout(resting);
  preview.classList.add("busy");
  watchProgress(own);
  try {
    const response = await request("picture", {text, time, look, room, hurry});
    if (isOvertaken(response) || own < shown) return;
    shown = own;
    await showImage(image, response);
    const about = JSON.parse(response.headers.get("X-About"));
    describe(about);
    if (about.hurried && own === asked) resting = setTimeout(redraw, REST);
  } catch (refusal) {
    if (own === asked) complain(refusal);
    emit("no picture");
  } finally {
    if (own === asked) preview.classList.remove("busy");
  }
}

function fitSheet() {
  if (!image.naturalWidth) return;
  const zoom = Math.min(preview.clientWidth / image.naturalWidth, preview.clientHeight / image.naturalHeight);
  byId("sheet").style.width = `${image.naturalWidth * zoom}px`;
  byId("sheet").style.height = `${image.naturalHeight * zoom}px`;
}

function describe(about) {
  fitSheet();
  image.classList.toggle("clear", about.transparent);
  image.alt = about.facts;
  byId("facts").textContent = about.facts;
  const warnings = byId("warnings");
  warnings.hidden = !about.warnings.length;
  warnings.textContent = `⚠ ${about.warnings.length}`;
  warnings.title = about.warnings.join("\n");
  warnings.onclick = () => tell(about.warnings);
  emit("picture", about);
}

const isUnderWay = () => preview.classList.contains("busy");

async function watchProgress(own) {
  await pause(SLOW);
  while (own === asked && isUnderWay()) {
    const {task = "Drawing", share} = await ask("progress").catch(() => ({}));
    byId("task").textContent = `${task}…`;
    if (share) byId("share").value = share;
    else byId("share").removeAttribute("value");
    byId("working").hidden = !isUnderWay();
    await pause(200);
  }
  if (!isUnderWay()) byId("working").hidden = true;
}

async function stop() {
  emit("no picture");
  await ask("progress", {stop: true});
  offer("Stopped, so this is not the scene's picture.", {"Draw it": redraw, "Undo the change": undo});
}

const drawNewest = coalesced(() => {
  latest = fetchPicture();
  return Promise.race([latest, pause(PATIENCE)]);
});

// Resolves once the picture has come.
export async function redraw(inGesture = false) {
  if (state.validText === null) return;
  hurry = inGesture;
  await drawNewest();
  await latest;
}

export function setUpPicture() {
  on("scene", ({isNew, inGesture}) => isNew && redraw(inGesture));
  new ResizeObserver(() => {
    fitSheet();
    redraw();
  }).observe(preview);
  byId("stop").onclick = stop;
}
