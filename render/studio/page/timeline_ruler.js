// The timeline's scale: the ruler's marks, the playhead, and zooming in on a long film.

import {byId, clamp, element, round} from "./dom.js";
import {on, state} from "./state.js";

const lanes = byId("lanes");
const ticks = byId("ticks");
// The seconds that may lie between two labels, each with the number of parts that it is divided into.
const STEPS = [[0.1, 2], [0.2, 2], [0.5, 5], [1, 4], [2, 4], [5, 5], [10, 5], [30, 3], [60, 4], [300, 5], [600, 5], [3600, 4]];
const LEAST_LABEL_PIXELS = 56;
const LEAST_GRIP_PIXELS = 40;
const MOST_PIXELS_A_SECOND = 600;
const MOST_ZOOM = 64;
// How many times wider the film is than its window.
let zoom = 1;

// Returns a time in the film as a CSS length.
export const asPercentage = (seconds) => `${(100 * seconds) / state.timeline.duration}%`;

// Returns the timeline's present scale.
export const pixelsPerSecond = () => ticks.clientWidth / state.timeline.duration;

// Returns a time as "2.5 s", or from a minute on as "1:02.5".
export function formatTime(seconds, digits) {
  const rounded = round(seconds, digits);
  if (rounded < 60) return `${rounded} s`;
  const rest = round(rounded % 60, digits);
  return `${Math.floor(rounded / 60)}:${rest < 10 ? "0" : ""}${rest}`;
}

const canZoomIn = () => zoom < MOST_ZOOM && pixelsPerSecond() < MOST_PIXELS_A_SECOND;

// Draws the ruler, with as many labels as have room.
export function drawRuler() {
  if (!state.timeline || !ticks.clientWidth) return;
  const {duration} = state.timeline;
  const least = LEAST_LABEL_PIXELS / pixelsPerSecond();
  const [step, parts] = STEPS.find(([seconds]) => seconds >= least) ?? [3600 * Math.ceil(least / 3600), 1];
  const labels = Array.from({length: Math.ceil((duration - least / 2) / step)}, (_, index) => {
    const label = element("span", {}, formatTime(index * step, 1));
    label.style.left = asPercentage(index * step);
    return label;
  });
  ticks.replaceChildren(...labels);
  ticks.style.setProperty("--tick", `${(step / parts) * pixelsPerSecond()}px`);
  byId("zoom-out").disabled = zoom === 1;
  byId("zoom-in").disabled = !canZoomIn();
}

// Returns where a time is in the window, in pixels.
const screenX = (seconds) => ticks.getBoundingClientRect().left + seconds * pixelsPerSecond();

// Zooms by a factor, and keeps a time where it is on the screen.
function zoomBy(factor, seconds = state.time ?? 0) {
  if (factor > 1 && !canZoomIn()) return;
  const before = screenX(seconds);
  zoom = clamp(zoom * factor, 1, MOST_ZOOM);
  lanes.style.setProperty("--zoom", zoom);
  lanes.scrollLeft += screenX(seconds) - before;
  drawRuler();
}

// Zooms in on the part of the film between two times, if it is too short to drag and resize.
export function zoomToGrip(from, to) {
  const factor = LEAST_GRIP_PIXELS / ((to - from) * pixelsPerSecond());
  if (factor > 1) zoomBy(1.25 * factor, (from + to) / 2);
}

// Moves the playhead's line, and scrolls to it if it has left the window.
function showPlayhead() {
  const {time, timeline} = state;
  lanes.style.setProperty("--playhead", time === null ? "0%" : asPercentage(time));
  lanes.classList.toggle("still", time === null);
  if (zoom === 1 || time === null || !timeline) return;
  const left = ticks.getBoundingClientRect().left + lanes.scrollLeft;
  if (screenX(time) < left || screenX(time) > lanes.getBoundingClientRect().right) lanes.scrollLeft += screenX(time) - left - 20;
}

function zoomOnWheel(event) {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(Math.exp(-clamp(event.deltaY, -30, 30) / 100), (event.clientX - screenX(0)) / pixelsPerSecond());
}

// Keeps the ruler and the playhead up to date, and wires up zooming.
export function setUpRuler() {
  on("time", showPlayhead);
  new ResizeObserver(drawRuler).observe(lanes);
  lanes.addEventListener("wheel", zoomOnWheel, {passive: false});
  byId("zoom-in").onclick = () => zoomBy(2);
  byId("zoom-out").onclick = () => zoomBy(0.5);
}
