// The picture: asking for it, playing it, and panning and pointing on it. Nothing is drawn here.

import {ask, byId, coalesced, request} from "./server.js";

// A slow picture is overtaken after this long: the server drops it for the newer one.
const PATIENCE = 400;
// A hurried picture can be a level or two off, so after this long a rest the exact one follows.
const REST = 300;
const [preview, image, scrub] = ["preview", "picture", "scrub"].map(byId);
let text = null, time = null, duration = 0, playing = false, view = null, asked = 0, shown = 0;
let hooks, hurry = false, resting;

async function fetchPicture() {
  const own = ++asked, ratio = devicePixelRatio;
  const room = [preview.clientWidth * ratio, preview.clientHeight * ratio];
  clearTimeout(resting);
  preview.classList.add("busy");
  try {
    const response = await request("picture", {text, time, room, hurry});
    const blob = await response.blob();
    if (response.status === 204 || own < shown) return;
    const about = JSON.parse(response.headers.get("X-About")), old = image.src;
    [shown, view, image.src] = [own, about.view, URL.createObjectURL(blob)];
    await image.decode().catch(() => {});
    URL.revokeObjectURL(old);
    const zoom = Math.min(preview.clientWidth / image.naturalWidth, preview.clientHeight / image.naturalHeight);
    image.style.width = `${image.naturalWidth * zoom}px`;
    image.classList.toggle("clear", about.transparent);
    if (about.hurried && own === asked) resting = setTimeout(() => setTime(time), REST);
    image.alt = about.facts;
    byId("facts").textContent = [about.facts, ...about.warnings].join(" · ");
  } catch (refusal) {
    setPlaying(false);
    if (own === asked) hooks.complain(refusal);
  } finally {
    if (own === asked) preview.classList.remove("busy");
  }
}

let latest;
const redraw = coalesced(() =>
  Promise.race([latest = fetchPicture(), new Promise((resolve) => setTimeout(resolve, PATIENCE))]));

export function showScene(newText, newDuration, inGesture) {
  [text, duration] = [newText, newDuration || 0];
  byId("timeline").hidden = !duration;
  scrub.max = duration;
  if (!duration) setPlaying(false);
  return setTime(duration && time !== null ? Math.min(time, duration) : null, inGesture);
}

function setTime(seconds, inGesture = false) {
  [time, hurry] = [seconds, inGesture];
  scrub.value = seconds ?? 0;
  byId("clock").value = seconds === null ? "still" : `${seconds.toFixed(1)} s`;
  byId("still").disabled = seconds === null;
  return redraw();
}

async function setPlaying(wanted) {
  const began = playing = wanted && {at: performance.now() - 1000 * (time ?? 0)};
  byId("play").textContent = wanted ? "Pause" : "Play";
  while (playing && playing === began) {
    setTime((performance.now() - began.at) / 1000 % duration, true);
    await latest;
    await new Promise(requestAnimationFrame);
  }
}

// A track would hide the change just made to its value, so a pause goes back to the still.
export function leaveFilm() {
  if (!playing) time = null;
}

// From a distance on the screen to one in cells, under a camera.
function inCells(dx, dy, {span, turns}) {
  const cells = span / Math.min(image.clientWidth, image.clientHeight), angle = -2 * Math.PI * turns;
  const [x, y] = [dx * cells, -dy * cells];
  return [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
}

function fromMiddle({clientX, clientY}) {
  const box = image.getBoundingClientRect();
  return [clientX - box.left - box.width / 2, clientY - box.top - box.height / 2];
}

// Gestures add up on the camera that was last asked for, since the picture lags behind them.
let aim = null, aimedAt = 0;
function moveCamera(dx, dy, zoom = 1) {
  if (!view) return;
  if (performance.now() - aimedAt > 1500 || !aim) aim = view;
  const move = inCells(dx, dy, aim), span = Number(Math.max(1, aim.span * zoom).toPrecision(5));
  const digits = Math.max(0, 4 - Math.floor(Math.log10(span)));
  aim = {...aim, span, center: aim.center.map((at, axis) => Number((at + move[axis]).toFixed(digits)))};
  aimedAt = performance.now();
  hooks.edit([{path: "camera.center", value: aim.center}, {path: "camera.span", value: span}], true);
}

function fit() {
  aim = null;
  hooks.edit(["center", "span"].map((key) => ({path: `camera.${key}`, value: "auto"})));
}

let pointer = null;
const describeSquare = coalesced(async () => {
  const point = pointer && view && inCells(...pointer, view).map((cells, axis) => cells + view.center[axis]);
  const {label, x, y, step, faction} = point ? await ask("square", {point}).catch(() => ({})) : {};
  const parts = [`square ${label} at (${x}, ${y})`, faction, step !== undefined && `step ${step}`];
  byId("square").textContent = label === undefined ? "" : parts.filter(Boolean).join(" · ");
});

export function setUpPicture(given) {
  hooks = given;
  new ResizeObserver(() => text && redraw()).observe(preview);
  byId("play").onclick = () => setPlaying(!playing);
  byId("still").onclick = () => (setPlaying(false), setTime(null));
  byId("fit").onclick = fit;
  scrub.oninput = () => (setPlaying(false), setTime(Number(scrub.value), true));

  let held = null;
  preview.onpointerdown = (event) => {
    held = fromMiddle(event);
    preview.setPointerCapture(event.pointerId);
  };
  preview.onpointerup = preview.onpointercancel = () => held = null;
  preview.onpointerleave = () => (pointer = null, describeSquare());
  preview.onpointermove = (event) => {
    pointer = fromMiddle(event);
    if (!held) return describeSquare();
    if (Math.hypot(held[0] - pointer[0], held[1] - pointer[1]) < 3) return;
    moveCamera(held[0] - pointer[0], held[1] - pointer[1]);
    held = pointer;
  };
  preview.addEventListener("wheel", (event) => {
    event.preventDefault();
    const zoom = Math.exp(Math.max(-200, Math.min(200, event.deltaY * (event.deltaMode ? 30 : 1))) / 600);
    moveCamera(...fromMiddle(event).map((pixels) => pixels * (1 - zoom)), zoom);
  }, {passive: false});
  const keys = {
    ArrowLeft: [-40, 0], ArrowRight: [40, 0], ArrowUp: [0, -40], ArrowDown: [0, 40],
    "+": [0, 0, 0.8], "=": [0, 0, 0.8], "-": [0, 0, 1.25],
  };
  preview.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey) return;
    if (keys[event.key]) moveCamera(...keys[event.key]);
    else if (event.key === "0") fit();
    else if (event.key === " " && duration) setPlaying(!playing);
    else return;
    event.preventDefault();
    pointer = [0, 0];
    describeSquare();
  };
}
