// Panning, zooming and reading squares. None of it changes the scene, unless the view is kept.

import {byId, clamped, coalesced, rounded} from "./dom.js";
import {edit} from "./editing.js";
import {redraw} from "./picture.js";
import {togglePlaying} from "./playback.js";
import {ask} from "./server.js";
import {on, state, timeFor} from "./state.js";

const preview = byId("preview");
// Of the latest picture, one for each panel.
let cameras = [];
// Where the squares are read, on the screen.
let pointer = null;

function onSheet({x, y}) {
  const sheet = byId("sheet").getBoundingClientRect();
  return {x: (x - sheet.left) / sheet.width, y: (y - sheet.top) / sheet.height, aspect: sheet.height / sheet.width};
}

function panelAt(point) {
  const {x, y} = onSheet(point);
  const isInside = ({box: [left, top, width, height]}) => x >= left && x <= left + width && y >= top && y <= top + height;
  return cameras.findLastIndex(isInside);
}

// With the view that was last asked for, since the picture lags behind a gesture.
function cameraOf(panel) {
  const own = cameras[panel];
  const {look} = state;
  return look?.panel === panel ? {...own, ...look, cell: (own.cell * own.span) / look.span} : own;
}

// From the camera's anchor to a point of the screen, in cells.
function reach(camera, point) {
  const {x, y, aspect} = onSheet(point);
  const across = (x - camera.anchor[0]) / camera.cell;
  const up = ((camera.anchor[1] - y) * aspect) / camera.cell;
  const angle = -2 * Math.PI * camera.turns;
  return [across * Math.cos(angle) - up * Math.sin(angle), across * Math.sin(angle) + up * Math.cos(angle)];
}

const toPlane = (camera, point) => reach(camera, point).map((cells, axis) => cells + camera.center[axis]);

// What is under `from` comes to be under `to`. A `zoom` over 1 shows more.
function moveView(panel, from, to, zoom) {
  if (!cameras[panel]) return;
  const camera = cameraOf(panel);
  const span = clamped(camera.span * zoom, 1, 1e7);
  const held = toPlane(camera, from);
  const offset = reach({...camera, cell: (camera.cell * camera.span) / span}, to);
  setLook({panel, span, center: held.map((cells, axis) => cells - offset[axis])}, true);
}

function setLook(look, inGesture = false) {
  state.look = look;
  byId("fit").hidden = byId("keep-view").hidden = !look;
  redraw(inGesture);
}

async function keepView() {
  const {panel, center, span} = state.look;
  const digits = Math.max(0, 3 - Math.floor(Math.log10(span)));
  const shot = state.focus.match(/^shots\.\d+\./)?.[0] ?? (state.focus.startsWith("shots.") ? `${state.focus}.` : "");
  const camera = `${shot}${cameras.length > 1 ? `panels.${panel}.` : ""}camera`;
  const at = timeFor(camera);
  const refusal = await edit([
    {path: `${camera}.center`, value: center.map((cells) => rounded(cells, digits)), at},
    {path: `${camera}.span`, value: rounded(span, digits), at},
  ]);
  if (!refusal) setLook(null);
}

const describeSquare = coalesced(async () => {
  const panel = pointer ? panelAt(pointer) : -1;
  const found = panel < 0 ? {} : await ask("square", {panel, point: toPlane(cameraOf(panel), pointer)}).catch(() => ({}));
  const {label, x, y, step, faction} = found;
  const parts = [`square ${label} at (${x}, ${y})`, faction, step !== undefined && `step ${step}`];
  byId("square").textContent = label === undefined ? "" : parts.filter(Boolean).join(" · ");
});

function pointAt(point) {
  pointer = point;
  describeSquare();
}

const pointOf = (event) => ({x: event.clientX, y: event.clientY});

// One finger or a mouse pans, and two fingers pinch as well.
function setUpTouches() {
  const touches = new Map();
  let panel = -1;
  let hasMoved = false;

  function grip() {
    const [a, b = a] = touches.values();
    return {x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, width: Math.hypot(a.x - b.x, a.y - b.y)};
  }

  preview.onpointerdown = (event) => {
    if (!touches.size) panel = panelAt(pointOf(event));
    hasMoved = false;
    touches.set(event.pointerId, pointOf(event));
    preview.setPointerCapture(event.pointerId);
    pointAt(pointOf(event));
  };
  preview.onpointermove = (event) => {
    const point = pointOf(event);
    const last = touches.get(event.pointerId);
    if (!last) return pointAt(point);
    if (!hasMoved && Math.hypot(point.x - last.x, point.y - last.y) < 4) return;
    hasMoved = true;
    const before = grip();
    touches.set(event.pointerId, point);
    const after = grip();
    pointer = after;
    moveView(panel, before, after, after.width ? before.width / after.width : 1);
  };
  preview.onpointerup = preview.onpointercancel = (event) => touches.delete(event.pointerId);
  preview.onpointerleave = (event) => event.pointerType === "mouse" && pointAt(null);
}

function onWheel(event) {
  event.preventDefault();
  const pixels = clamped(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200);
  const point = pointOf(event);
  moveView(panelAt(point), point, point, Math.exp(pixels / 600));
}

const KEYS = {
  ArrowLeft: {x: -40},
  ArrowRight: {x: 40},
  ArrowUp: {y: -40},
  ArrowDown: {y: 40},
  "+": {zoom: 0.8},
  "=": {zoom: 0.8},
  "-": {zoom: 1.25},
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.target !== preview || !cameras.length) return;
  const panel = state.look?.panel ?? 0;
  const sheet = byId("sheet").getBoundingClientRect();
  const [across, down] = cameras[panel].anchor;
  const middle = {x: sheet.left + across * sheet.width, y: sheet.top + down * sheet.height};
  if (event.key in KEYS) {
    const {x = 0, y = 0, zoom = 1} = KEYS[event.key];
    moveView(panel, {x: middle.x + x, y: middle.y + y}, middle, zoom);
  } else if (event.key === "0") {
    setLook(null);
  } else if (event.key === " ") {
    togglePlaying();
  } else {
    return;
  }
  event.preventDefault();
  pointAt(middle);
}

export function setUpLooking() {
  on("picture", (about) => {
    cameras = about.cameras;
    if (state.look?.panel >= cameras.length) setLook(null);
    if (pointer) describeSquare();
  });
  setUpTouches();
  preview.addEventListener("wheel", onWheel, {passive: false});
  preview.onkeydown = onKey;
  byId("fit").onclick = () => setLook(null);
  byId("keep-view").onclick = keepView;
}
