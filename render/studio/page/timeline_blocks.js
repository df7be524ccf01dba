// The block that stands for an item on the timeline, and how it is dragged and worked by keyboard.
// A block shows a move at once, and the edit follows when its turn comes.

import {byId, clamp, element, followDrag, round} from "./dom.js";
import {showNotes} from "./messages.js";
import {shotOfPath, state} from "./state.js";
import {act, SHORTEST} from "./timeline_actions.js";
import {items} from "./timeline_items.js";
import {editSelected, selectItem} from "./timeline_selection.js";
import {asPercentage, formatTime, pixelsPerSecond, zoomToGrip} from "./timeline_ruler.js";

// A dragged time is rounded to a multiple of this, unless it is within some pixels of a cut.
const SNAP_SECONDS = 0.05;
const SNAP_PIXELS = 6;
// An arrow key moves a block by this much, or ten times as far with Shift.
const NUDGE_SECONDS = 0.1;
// The time of an item that each action changes.
const ENDS = {move: "from", resize: "to"};

// For each item, its `node`, and the seconds of its `move` and `resize` that the scene has yet to get.
// While some edits are `waiting`, `aims` has the time that each action last asked for.
const blocks = new WeakMap();

function position(item) {
  const {node, move, resize} = blocks.get(item);
  node.style.left = asPercentage(item.from + move);
  if (item.to !== undefined) node.style.width = asPercentage(Math.max(item.to - item.from + resize, SHORTEST / 2));
}

function shift(item, action, seconds) {
  blocks.get(item)[action] += seconds;
  position(item);
}

// Makes the edit for a distance that the block has already been shifted by. Quick moves add up,
// even if one of them had to stop short of a neighbour.
async function commit(item, action, seconds) {
  const block = blocks.get(item);
  block.waiting += 1;
  await act(item, action, () => {
    block.aims = {[action]: (block.aims[action] ?? item[ENDS[action]]) + seconds};
    return block.aims[action];
  });
  block.waiting -= 1;
  if (!block.waiting) block.aims = {};
  shift(item, action, -seconds);
}

// Returns the time at which a dragged end comes to rest.
function snapped(item, action, time) {
  const {shots, duration} = state.timeline;
  const cuts = item.kind === "shot" ? [] : [...shots.map((shot) => shot.start), duration];
  const cut = cuts.find((other) => Math.abs(other - time) * pixelsPerSecond() < SNAP_PIXELS);
  const rounded = cut ?? round(Math.round(time / SNAP_SECONDS) * SNAP_SECONDS, 2);
  if (item.kind === "shot") return rounded;
  // A shot's sound cannot leave that shot. A little overshoot is kept, so that the action can say why.
  const owner = (item.kind === "sound" && shots[shotOfPath(item.path)]) || {start: 0, duration};
  return clamp(rounded, owner.start - 0.001, owner.start + owner.duration + 0.001);
}

function startDrag(item, action, event) {
  event.stopPropagation();
  const block = blocks.get(item);
  const origin = item[ENDS[action]] + block[action];
  const clock = byId("drag-time");
  let distance = 0;
  block.node.focus({preventScroll: true});
  followDrag(event.currentTarget, event, {
    move({x}) {
      const time = snapped(item, action, origin + x / pixelsPerSecond());
      shift(item, action, time - origin - distance);
      distance = time - origin;
      block.node.classList.add("dragged");
      clock.value = formatTime(Math.max(0, time), 2);
    },
    drop(offset, isCancelled) {
      block.node.classList.remove("dragged");
      clock.value = "";
      // The browser takes over a finger that goes up or down, to scroll the lanes.
      if (isCancelled) return shift(item, action, -distance);
      if (!offset && item.to !== undefined) zoomToGrip(item.from, Math.max(item.to, item.from + SHORTEST));
      if (!offset || !distance) return selectItem(item);
      const leavesShot = item.kind === "sound" && shotOfPath(item.path) >= 0 && Math.abs(offset.x / pixelsPerSecond() - distance) > 0.25;
      commit(item, action, distance).then(() => leavesShot && showNotes(["A shot's sound stays inside that shot."]));
    },
  });
}

// An arrow moves an item, or with Alt its end. A shot moves by one place.
function nudge(item, direction, {altKey, shiftKey}) {
  const action = altKey && item.to !== undefined ? "resize" : "move";
  if (item.kind === "shot" && action === "move") return act(item, "step", direction);
  const seconds = direction * NUDGE_SECONDS * (shiftKey ? 10 : 1);
  shift(item, action, seconds);
  commit(item, action, seconds);
}

// Removes an item, and leaves the keyboard's focus on the timeline.
async function remove(item) {
  await act(item, "remove");
  if (!items.includes(item) && document.activeElement === document.body) byId("scrub").focus();
}

function handleKey(item, event) {
  const action = {
    ArrowLeft: () => nudge(item, -1, event),
    ArrowRight: () => nudge(item, 1, event),
    Enter: () => editSelected(item),
    " ": () => selectItem(item),
    Delete: () => remove(item),
    Backspace: () => remove(item),
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

function makeBlock(item) {
  const node = element("button", {type: "button", className: item.kind}, element("span", {className: "words"}));
  node.onpointerdown = (event) => startDrag(item, "move", event);
  node.onkeydown = (event) => handleKey(item, event);
  node.ondblclick = () => editSelected(item);
  // A screen reader presses a button with a click that has no pointer.
  node.onclick = (event) => event.detail || selectItem(item);
  if (item.to !== undefined) {
    node.append(element("span", {className: "edge", onpointerdown: (event) => startDrag(item, "resize", event)}));
  }
  return {node, move: 0, resize: 0, waiting: 0, aims: {}};
}

// Returns an item's block, which is the same element for as long as the item exists.
export function blockOf(item) {
  if (!blocks.has(item)) blocks.set(item, makeBlock(item));
  return blocks.get(item).node;
}

// Brings an item's block up to date, and returns it.
export function updatedBlock(item) {
  const node = blockOf(item);
  const times = [item.from, item.to].filter((time) => time !== undefined).map((time) => formatTime(time, 2));
  node.id = `${item.id}:block`;
  node.title = node.ariaLabel = `${item.title} (${times.join(" to ")})`;
  node.querySelector(".words").textContent = item.kind === "keyframe" ? "" : item.title;
  node.querySelector(".edge")?.setAttribute("id", `${item.id}:edge`);
  node.classList.toggle("fixed", Boolean(item.file || item.isWholeShot));
  node.classList.toggle("idle", Boolean(item.isHidden));
  node.style.setProperty("--dissolve", `${(100 * item.dissolve) / item.duration || 0}%`);
  position(item);
  return node;
}
