// Panning and zooming the picture, and reading the square under the pointer.
// None of it changes the scene, until the user presses "Keep this view".
//
// The gestures and the geometry are shared with the format html. They are in
// export/web/static/pan_zoom.js, which also says what points and cameras are.

import {byId, clamp, coalesced} from "./dom.js";
import {edit} from "./edits.js";
import {editsToKeep} from "./kept_view.js";
import {showNotes} from "./messages.js";
import {redraw} from "./picture.js";
import {togglePlaying} from "./playback.js";
import {ask} from "./server.js";
import {hideStandIn, notePicture, PATIENCE_MILLISECONDS, showStandIn} from "./stand_in.js";
import {on, state} from "./state.js";
import {listenForGestures, offsetFromCenter, pageToPlane, panelAt, withSpan} from "./web/pan_zoom.js";

const preview = byId("preview");
// The camera of each panel of the latest picture.
let cameras = [];
// Whether that picture was coarse, or slow to come.
let isSlow = false;
// The point of the screen whose square is described, or null.
let pointer = null;

const sheet = () => byId("sheet").getBoundingClientRect();
const aspect = () => sheet().height / sheet().width;

// Converts a point of the screen to fractions of the page.
function toPage({x, y}) {
  const {left, top, width, height} = sheet();
  return {x: (x - left) / width, y: (y - top) / height};
}

// Returns a panel's camera with the view that was last asked for, since the picture lags a gesture.
function cameraOf(panel) {
  const {view} = state;
  if (view?.panel !== panel) return cameras[panel];
  return {...withSpan(cameras[panel], view.span), center: view.center};
}

const toPlane = (camera, point) => pageToPlane(camera, toPage(point), aspect());

// Pans and zooms the panel in which a gesture began.
function moveView({from, to, zoom, origin, by}) {
  const panel = by === "key" ? (state.view?.panel ?? 0) : panelAt(cameras, toPage(origin));
  if (!cameras[panel]) return;
  if (by === "drag") pointer = to;
  const camera = cameraOf(panel);
  const span = clamp(camera.span * zoom, 1, 1e7);
  const held = toPlane(camera, from);
  const offset = offsetFromCenter(withSpan(camera, span), toPage(to), aspect());
  setView({panel, span, center: held.map((cells, axis) => cells - offset[axis])}, true);
}

// Sets the user's own view, or goes back to the scene's for null.
function setView(view, inGesture = false) {
  state.view = view;
  byId("fit").hidden = byId("keep-view").hidden = !view;
  if (view) showStandIn(view.panel, cameraOf(view.panel), isSlow);
  else hideStandIn();
  return redraw(inGesture);
}

// Writes the user's view into the scene, and says so if the scene then shows something else.
async function keepView() {
  const {view, time} = state;
  const refusal = await edit(() => editsToKeep(view, time, cameras.length > 1));
  if (refusal || state.view !== view) return;
  await setView(null);
  const shown = cameras[view.panel];
  if (!shown || state.view || state.time !== time) return;
  const error = Math.hypot(shown.span - view.span, ...shown.center.map((cells, axis) => cells - view.center[axis]));
  if (error > view.span / 50) showNotes(["The view was kept, but this panel or shot has a camera of its own, which wins."]);
}

// Takes up a new picture. The stand-in stays over a coarse one, or a slow one of an earlier view.
function followPicture({look, isCoarse, milliseconds, subject, ...about}) {
  cameras = about.cameras;
  isSlow = isCoarse || milliseconds > PATIENCE_MILLISECONDS;
  notePicture(cameras, subject);
  const {view} = state;
  if (view?.panel >= cameras.length) return setView(null);
  if (view && isSlow && (isCoarse || look !== view)) showStandIn(view.panel, cameraOf(view.panel), isSlow);
  else hideStandIn();
  if (pointer && !isCoarse) describeSquare();
}

// Shows the label, coordinates, faction, value and step of the square under the pointer.
const describeSquare = coalesced(async () => {
  const panel = pointer ? panelAt(cameras, toPage(pointer)) : -1;
  let square = {};
  if (panel >= 0) square = await ask("square", {panel, point: toPlane(cameraOf(panel), pointer)}).catch(() => ({}));
  const {label, x, y, step, faction, value} = square;
  const parts = [];
  if (label !== undefined) parts.push(`square ${label} at (${x}, ${y})`);
  if (faction) parts.push(faction);
  if (value !== undefined) parts.push(`value ${value}`);
  if (step !== undefined) parts.push(`step ${step}`);
  byId("square").textContent = parts.join(" · ");
});

function pointAt(point) {
  pointer = point;
  describeSquare();
}

// Returns the point of the screen at the centre of the panel that the keyboard moves.
function middle() {
  if (!cameras.length) return null;
  const [across, down] = cameras[state.view?.panel ?? 0].anchor;
  const {left, top, width, height} = sheet();
  return {x: left + across * width, y: top + down * height};
}

function playOnSpace(event) {
  if (event.key !== " " || event.ctrlKey || event.metaKey || event.target !== preview) return;
  event.preventDefault();
  togglePlaying();
}

// Lets the picture be panned, zoomed and pointed at, by mouse, touch and keyboard.
export function setUpViewer() {
  on("picture", followPicture);
  on("no picture", hideStandIn);
  listenForGestures(preview, {move: moveView, point: pointAt, reset: () => setView(null), middle});
  preview.onkeydown = playOnSpace;
  byId("fit").onclick = () => setView(null);
  byId("keep-view").onclick = keepView;
}
