// Panning and zooming the picture, and reading the square under the pointer.
// None of it changes the scene, until the user presses "Keep this view".
//
// A point of the screen is {x, y}, in CSS pixels. A point of a board's plane is [x, y], in cells.
// A camera is as `describe_camera` in preview/handles.py gives it.

import {byId, clamp, coalesced, round} from "./dom.js";
import {edit} from "./edits.js";
import {redraw} from "./picture.js";
import {togglePlaying} from "./playback.js";
import {ask} from "./server.js";
import {on, shotOfPath, state, timeFor} from "./state.js";

const preview = byId("preview");
// The camera of each panel of the latest picture.
let cameras = [];
// The point of the screen whose square is described, or null.
let pointer = null;

// Converts a point of the screen to fractions of the page. `aspect` is its height over its width.
function toPage({x, y}) {
  const sheet = byId("sheet").getBoundingClientRect();
  return {x: (x - sheet.left) / sheet.width, y: (y - sheet.top) / sheet.height, aspect: sheet.height / sheet.width};
}

// Returns the index of the topmost panel at a point of the screen, or -1.
function panelAt(point) {
  const {x, y} = toPage(point);
  const isInside = ({box: [left, top, width, height]}) => x >= left && x <= left + width && y >= top && y <= top + height;
  return cameras.findLastIndex(isInside);
}

// Returns a camera that is given a span, which its lens then has too.
function withSpan(camera, span) {
  return {...camera, span, cell: (camera.cell * camera.span) / span, lens: camera.lens && {...camera.lens, span}};
}

// Returns a panel's camera with the view that was last asked for, since the picture lags a gesture.
function cameraOf(panel) {
  const {view} = state;
  if (view?.panel !== panel) return cameras[panel];
  return {...withSpan(cameras[panel], view.span), center: view.center};
}

// Returns the vector on the board that a lens draws as `drawn`, as `Lens.to_board` in draw/lens.py does.
function throughLens({core, span}, drawn) {
  const distance = Math.max(...drawn.map(Math.abs));
  const onBoard = Math.min(1e15, core * Math.expm1((2 * distance * Math.log1p(span / 2 / core)) / span));
  return drawn.map((cells) => (distance ? (cells * onBoard) / distance : 0));
}

// Returns the vector on the board from a camera's centre to a point of the screen.
function offsetFromCenter(camera, point) {
  const {x, y, aspect} = toPage(point);
  const across = (x - camera.anchor[0]) / camera.cell;
  const up = ((camera.anchor[1] - y) * aspect) / camera.cell;
  const angle = -2 * Math.PI * camera.turns;
  const drawn = [across * Math.cos(angle) - up * Math.sin(angle), across * Math.sin(angle) + up * Math.cos(angle)];
  return camera.lens ? throughLens(camera.lens, drawn) : drawn;
}

function toPlane(camera, point) {
  return offsetFromCenter(camera, point).map((cells, axis) => cells + camera.center[axis]);
}

// Pans and zooms a panel, so that what was under the screen point `from` comes to be under `to`.
// The span is multiplied by `zoom`, so a value over 1 shows more of the board.
function moveView(panel, from, to, zoom) {
  if (!cameras[panel]) return;
  const camera = cameraOf(panel);
  const span = clamp(camera.span * zoom, 1, 1e7);
  const held = toPlane(camera, from);
  const offset = offsetFromCenter(withSpan(camera, span), to);
  setView({panel, span, center: held.map((cells, axis) => cells - offset[axis])}, true);
}

// Sets the user's own view, or goes back to the scene's for null.
function setView(view, inGesture = false) {
  state.view = view;
  byId("fit").hidden = byId("keep-view").hidden = !view;
  redraw(inGesture);
}

// Writes the user's view into the camera of its panel, in the shot that is in focus.
async function keepView() {
  const {panel, center, span} = state.view;
  // This keeps four significant figures of the span.
  const digits = Math.max(0, 3 - Math.floor(Math.log10(span)));
  const shot = shotOfPath(state.focus);
  let camera = "camera";
  if (cameras.length > 1) camera = `panels.${panel}.${camera}`;
  if (shot >= 0) camera = `shots.${shot}.${camera}`;
  const at = timeFor(camera);
  const refusal = await edit([
    {path: `${camera}.center`, value: center.map((cells) => round(cells, digits)), at},
    {path: `${camera}.span`, value: round(span, digits), at},
  ]);
  if (!refusal) setView(null);
}

// Shows the label, coordinates, faction, value and step of the square under the pointer.
const describeSquare = coalesced(async () => {
  const panel = pointer ? panelAt(pointer) : -1;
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

const pointOf = (event) => ({x: event.clientX, y: event.clientY});

// A mouse or one finger pans, and two fingers also pinch to zoom.
function setUpPointers() {
  // Where each pointer that is down was last seen, by its id.
  const pressed = new Map();
  let panel = -1;
  let hasMoved = false;

  // Returns the midpoint of the first two pointers, and the distance between them, which is 0 for one.
  function pinch() {
    const [a, b = a] = pressed.values();
    return {x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, distance: Math.hypot(a.x - b.x, a.y - b.y)};
  }

  preview.onpointerdown = (event) => {
    if (!pressed.size) panel = panelAt(pointOf(event));
    hasMoved = false;
    pressed.set(event.pointerId, pointOf(event));
    preview.setPointerCapture(event.pointerId);
    pointAt(pointOf(event));
  };
  preview.onpointermove = (event) => {
    const point = pointOf(event);
    const last = pressed.get(event.pointerId);
    if (!last) return pointAt(point);
    // A tap may wobble by a few pixels, and must not pan.
    if (!hasMoved && Math.hypot(point.x - last.x, point.y - last.y) < 4) return;
    hasMoved = true;
    const before = pinch();
    pressed.set(event.pointerId, point);
    const after = pinch();
    pointer = after;
    moveView(panel, before, after, after.distance ? before.distance / after.distance : 1);
  };
  preview.onpointerup = preview.onpointercancel = (event) => pressed.delete(event.pointerId);
  preview.onpointerleave = (event) => {
    if (event.pointerType === "mouse") pointAt(null);
  };
}

function handleWheel(event) {
  event.preventDefault();
  // Some browsers count a wheel's movement in lines, and not in pixels.
  const pixels = clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200);
  const point = pointOf(event);
  moveView(panelAt(point), point, point, Math.exp(pixels / 600));
}

// How the keyboard pans, in pixels, and zooms.
const KEYBOARD_MOVES = {
  ArrowLeft: {x: -40},
  ArrowRight: {x: 40},
  ArrowUp: {y: -40},
  ArrowDown: {y: 40},
  "+": {zoom: 0.8},
  "=": {zoom: 0.8},
  "-": {zoom: 1.25},
};

// Pans, zooms, fits or plays from the keyboard, and then reads the square in the middle.
function handleKeyboard(event) {
  if (event.ctrlKey || event.metaKey || event.target !== preview || !cameras.length) return;
  const panel = state.view?.panel ?? 0;
  const sheet = byId("sheet").getBoundingClientRect();
  const [across, down] = cameras[panel].anchor;
  const middle = {x: sheet.left + across * sheet.width, y: sheet.top + down * sheet.height};
  if (event.key in KEYBOARD_MOVES) {
    const {x = 0, y = 0, zoom = 1} = KEYBOARD_MOVES[event.key];
    moveView(panel, {x: middle.x + x, y: middle.y + y}, middle, zoom);
  } else if (event.key === "0") {
    setView(null);
  } else if (event.key === " ") {
    togglePlaying();
  } else {
    return;
  }
  event.preventDefault();
  pointAt(middle);
}

// Lets the picture be panned, zoomed and pointed at, by mouse, touch and keyboard.
export function setUpViewer() {
  on("picture", (about) => {
    cameras = about.cameras;
    if (state.view?.panel >= cameras.length) setView(null);
    if (pointer) describeSquare();
  });
  setUpPointers();
  preview.addEventListener("wheel", handleWheel, {passive: false});
  preview.onkeydown = handleKeyboard;
  byId("fit").onclick = () => setView(null);
  byId("keep-view").onclick = keepView;
}
