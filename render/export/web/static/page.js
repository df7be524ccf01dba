// The page of the format html. This module joins the reader's controls to the others:
//
//   view.js     what the window shows, and how that moves      map.js      paints it
//   panel.js    where each board is in the picture             board.js    what is on its squares
//   readout.js  the square under the pointer, and the scale    address.js  the view in the address
//   search.js   the square that was typed in the box           film.js     the film and its button
//
// document.py joins the modules into one script, so no two may declare the same name.

import {Address} from "./address.js";
import {Board} from "./board.js";
import {setUpFilm} from "./film.js";
import {MapCanvas} from "./map.js";
import {handleKey, listenForGestures, panelAt} from "./pan_zoom.js";
import {Panel} from "./panel.js";
import {byId, outlineSquare, showMessage, showScale, showSquare} from "./readout.js";
import {findSquare} from "./search.js";
import {View} from "./view.js";

// How far the reader can zoom in, in CSS pixels: for a stored pixel, and failing that for a cell.
const LARGEST_STORED_PIXEL = 4;
const POINTABLE_CELL = 32;
// A label is gone to with its cell at least this many CSS pixels wide, if it is sharp there.
const FOUND_CELL = 28;
// The view is at rest after this many milliseconds. Browsers limit how often an address may change.
const REST_DELAY = 120;
// After this many frames of a move that each took over this many milliseconds, the rest of the move
// is drawn roughly. That is for browsers that draw with no graphics processor.
const SLOW_FRAMES = {count: 3, time: 25};
// Two taps within this many milliseconds and pixels are a double tap.
const DOUBLE_TAP = {time: 300, distance: 24};

const data = JSON.parse(byId("data").textContent);
const {picture} = data;
const canvas = byId("map");
const boards = data.boards.map((board) => new Board(board));
const panels = data.panels.map((panel) => new Panel(panel, boards[panel.board], picture));
const view = new View(canvas, limitsAt, redraw);
const address = new Address(panels, view);
const home = () => view.fitting([0, 0, picture.width, picture.height]);

let map = null;
let isFrameRequested = false;
let restTimer = null;
let slowFrames = 0;
// The view and the size of the last frame, as text.
let lastDrawn = "";
// Whether the reader has left the view as it opened. It then keeps fitting a window that changes.
let isAtHome = true;
// What the readout follows: a `point` of the screen, or else a `panel` and a `cell` that were chosen.
let pointer = null;
// The square that is read, as {panel, cell}, or null.
let shown = null;

// Returns the panel at a position in the picture, or null.
function panelOf(position) {
  if (panels.length === 1) return panels[0].reaches(position) ? panels[0] : null;
  const fractions = {x: position.x / picture.width, y: position.y / picture.height};
  return panels[panelAt(panels.map(({camera}) => camera), fractions)] ?? null;
}

function nearestPanel(position) {
  const distance = ({bounds: [left, top, right, bottom]}) => Math.hypot(position.x - (left + right) / 2, position.y - (top + bottom) / 2);
  return panelOf(position) ?? panels.reduce((best, panel) => (distance(panel) < distance(best) ? panel : best));
}

// Returns the limits of the view, for a zoom towards a position.
function limitsAt(position) {
  const panel = nearestPanel(position);
  const bounds = panels.length === 1 ? panel.reach : [0, 0, picture.width, picture.height];
  const cellSize = panel.cellSizeAt(position);
  const largestCell = Number.isFinite(panel.exactFrom) ? Math.min(view.middle.x, view.middle.y) : POINTABLE_CELL;
  const largest = Math.max(LARGEST_STORED_PIXEL / 2 ** picture.finest, largestCell / cellSize, 2 * home().scale);
  return {bounds, smallest: view.fitting(bounds).scale / 2, largest: Math.min(largest, 2 ** 28)};
}

// Drawing

function redraw() {
  canvas.setAttribute("aria-busy", "true");
  if (!isFrameRequested) requestAnimationFrame(drawFrame);
  isFrameRequested = true;
}

function drawFrame(now) {
  view.advance(now);
  isFrameRequested = false;
  map.draw(view, slowFrames >= SLOW_FRAMES.count);
  document.body.classList.add("ready");
  const panel = nearestPanel(view);
  showScale(panel.cellSizeAt(view) * view.scale, panel.board.isHexagonal, Boolean(panel.camera.lens));
  updateReadout();
  const drawn = `${view.x} ${view.y} ${view.scale} ${canvas.width} ${canvas.height}`;
  if (drawn !== lastDrawn) {
    clearTimeout(restTimer);
    restTimer = setTimeout(comeToRest, REST_DELAY);
    requestAnimationFrame((next) => restTimer && (slowFrames += next - now > SLOW_FRAMES.time));
  }
  lastDrawn = drawn;
  if (view.isMoving) redraw();
  updateBusy();
}

function comeToRest() {
  restTimer = null;
  if (slowFrames >= SLOW_FRAMES.count) redraw();
  slowFrames = 0;
  if (canvas.clientWidth && canvas.clientHeight) address.write();
  updateBusy();
}

function updateBusy() {
  canvas.setAttribute("aria-busy", Boolean(isFrameRequested || map.isBusy || restTimer));
}

// The readout

function squareAt(point) {
  const position = view.toPicture(point);
  const panel = panelOf(position);
  return panel && {panel, cell: panel.board.cellAt(panel.toPlane(position))};
}

function pointAt(target) {
  pointer = target;
  updateReadout();
}

async function updateReadout() {
  const square = pointer?.point ? squareAt(pointer.point) : pointer;
  if (square?.panel !== shown?.panel || String(square?.cell) !== String(shown?.cell)) {
    const asked = (shown = square && {...square});
    const facts = square && (await square.panel.board.describe(square.cell));
    if (shown !== asked) return;
    showSquare(square?.cell, facts);
    if (shown) shown.isOnBoard = Boolean(facts);
  }
  const corners = shown?.isOnBoard ? shown.panel.board.cornersOf(shown.cell) : [];
  outlineSquare(corners.map((corner) => view.toScreen(shown.panel.fromPlane(corner))));
}

// Controls

function goHome() {
  isAtHome = true;
  view.flyTo(home());
}

function zoomBy(zoom, point = view.middle) {
  isAtHome = false;
  view.glide(point, point, zoom);
}

async function goToTypedSquare() {
  const refuse = (words) => {
    pointer = shown = null;
    outlineSquare([]);
    showMessage(words);
  };
  const panel = nearestPanel(view);
  const {cell, label, refusal} = await findSquare(byId("label").value, panel.board);
  if (refusal) return refuse(refusal);
  const position = panel.fromPlane(panel.board.centerOf(cell));
  if (!panel.reaches(position)) return refuse(`Square ${label} is at (${cell.join(", ")}), outside the picture.`);
  const scale = Math.min(limitsAt(position).largest, Math.max(view.scale, FOUND_CELL / panel.cellSizeAt(position)));
  isAtHome = false;
  view.flyTo({...position, scale});
  pointAt({panel, cell});
  // A phone's keyboard would hide the square, and its open box would crowd the title.
  if (matchMedia("(pointer: coarse)").matches) document.activeElement.blur();
}

function setUpGestures() {
  let lastTap = null;
  const handlers = {
    middle: () => view.middle,
    reset: goHome,
    press: () => view.stop(),
    point: (point) => pointAt(point && {point}),
    move({from, to, zoom, by}) {
      isAtHome = false;
      if (by !== "key") pointer = {point: to};
      if (by === "drag") view.drag(from, to, zoom);
      else view.glide(from, to, zoom);
    },
    release(point, hasMoved) {
      const time = performance.now();
      const isDouble = time - lastTap?.time < DOUBLE_TAP.time && Math.hypot(point.x - lastTap.x, point.y - lastTap.y) < DOUBLE_TAP.distance;
      lastTap = hasMoved || isDouble ? null : {...point, time};
      // A finger leaves no pointer behind, so the readout stays with the square that it was on.
      pointAt(squareAt(point));
      if (hasMoved) view.coast();
      else if (isDouble) zoomBy(1 / 3, point);
    },
  };
  listenForGestures(canvas, handlers);
  // The keys also work before the map has had the focus, and after a click on a button.
  addEventListener("keydown", (event) => {
    const isUnclaimed = event.target.matches("body, button");
    if (isUnclaimed && !document.body.classList.contains("showing-film")) handleKey(event, handlers);
  });
}

function setUpButtons() {
  byId("zoom-in").onclick = () => zoomBy(1 / 2);
  byId("zoom-out").onclick = () => zoomBy(2);
  byId("home").onclick = goHome;
  // A sandboxed iframe does not submit forms, so the box is not in one.
  byId("go").onclick = goToTypedSquare;
  byId("label").addEventListener("keydown", (event) => event.key === "Enter" && goToTypedSquare());
  byId("label").addEventListener("focus", (event) => event.target.select());
  byId("download").href = URL.createObjectURL(new Blob([byId("scene").textContent], {type: "application/yaml"}));
  addEventListener("keydown", (event) => event.key === "Escape" && (byId("about").open = false));
  canvas.addEventListener("pointerdown", () => (byId("about").open = false));
  if (data.film) setUpFilm(data.film);
}

// Shrinks the title to its icon, if it would lie on a picture that has words of its own.
function fitTitle() {
  const about = byId("about");
  if (about.open) return;
  about.classList.remove("compact");
  const {right, bottom} = about.getBoundingClientRect();
  const corner = view.toPicture({x: right, y: bottom}, home());
  about.classList.toggle("compact", data.hasText && corner.x > 0 && corner.y > 0);
}

function openAddress() {
  const asked = address.read(home());
  isAtHome = !asked;
  view.jumpTo(asked ?? home());
}

async function start() {
  const poster = byId("poster");
  if (!poster.complete) await new Promise((resolve) => (poster.onload = resolve));
  map = new MapCanvas(canvas, picture, poster, panels, redraw);
  setUpGestures();
  setUpButtons();
  openAddress();
  addEventListener("hashchange", openAddress);
  // An iframe that is hidden at first has no size until it is shown.
  let hadSize = canvas.clientWidth > 0 && canvas.clientHeight > 0;
  new ResizeObserver(() => {
    if (!hadSize) openAddress();
    else if (isAtHome) view.jumpTo(home());
    hadSize ||= canvas.clientWidth > 0 && canvas.clientHeight > 0;
    fitTitle();
    map.draw(view);
    redraw();
  }).observe(canvas);
}

start();
