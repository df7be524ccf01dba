// The timeline: lays out the lanes of shots, captions, sounds and keyframes, and adds to them.
// The modules named timeline_* have its items, their blocks and edits, the selection and the ruler.

import {byId, clamp, element, round, setChildren} from "./dom.js";
import {edit, setFocus} from "./edits.js";
import {setTime} from "./playback.js";
import {on, shotAt, shotOfPath, state} from "./state.js";
import {blockOf, updatedBlock} from "./timeline_blocks.js";
import {items, updateItems} from "./timeline_items.js";
import {asPercentage, drawRuler, pixelsPerSecond, setUpRuler} from "./timeline_ruler.js";
import {deselect, editSelected, selectedItem, updateSelection} from "./timeline_selection.js";
import {updateWaveforms} from "./waveforms.js";

const rows = byId("rows");
const hint = element("p", {className: "hint"}, "To animate a setting, press ◇ beside it, move the playhead, and change its value.");
// A new caption has at least this many seconds before the end of its shot.
const NEW_CAPTION_SECONDS = 0.5;
// The element of each lane, by its items' `lane`.
const lanes = new Map();
// The JSON of the timeline that the lanes show.
let shownTimeline = "";

// A click on an empty part of a lane moves the playhead there.
function newLane() {
  const track = element("div", {className: "track"});
  track.onclick = (event) => {
    if (event.target !== track) return;
    deselect();
    setTime(clamp(round(event.offsetX / pixelsPerSecond(), 2), 0, state.timeline.duration));
  };
  return element("div", {className: "lane", role: "group"}, element("span"), track);
}

// Returns a mark that lies between two times, behind the blocks.
function mark(className, from, to) {
  const node = element("i", {className});
  Object.assign(node.style, {left: asPercentage(from), width: asPercentage(to - from)});
  return node;
}

function updatedLane([key, laneItems]) {
  if (!lanes.has(key)) lanes.set(key, newLane());
  const lane = lanes.get(key);
  const [name, track] = lane.children;
  name.textContent = name.title = lane.ariaLabel = laneItems[0].laneTitle;
  const cuts = state.timeline.shots.slice(1).map(({start}) => mark("cut", start, start));
  const links = laneItems.filter(({lead}) => lead).map(({from, lead}) => mark("link", from - lead, from));
  const inOrder = laneItems.toSorted((a, b) => a.from - b.from);
  const blocks = inOrder.map(updatedBlock);
  // One shot's last keyframe and the next one's first may be at one time, and each gets half of it.
  blocks.forEach((block, index) => block.classList.toggle("left-half", inOrder[index + 1]?.from === inOrder[index].from));
  setChildren(track, [...blocks, ...cuts, ...links]);
  return lane;
}

// Brings the lanes up to date. The keyboard's focus stays on the same block, wherever it has gone.
function showLanes() {
  const {timeline} = state;
  const json = JSON.stringify(timeline);
  if (json === shownTimeline) return;
  shownTimeline = json;
  const focused = rows.contains(document.activeElement) ? document.activeElement : null;
  updateItems(timeline);
  updateSelection();
  if (!timeline) return;
  const nodes = [...Map.groupBy(items, ({lane}) => lane)].map(updatedLane);
  const added = rows.children.length ? nodes.find((lane) => !lane.isConnected) : null;
  setChildren(rows, timeline.tracks.length ? nodes : [...nodes, hint]);
  added?.firstChild.scrollIntoView({block: "nearest"});
  focused?.focus();
  markSelection();
  drawRuler();
  updateWaveforms();
}

function markSelection() {
  for (const item of items) {
    const isInFocus = item.kind === "shot" && item.index === shotOfPath(state.focus);
    blockOf(item).ariaPressed = isInFocus || item === selectedItem();
  }
}

// Returns the path and the time for a caption at a second of the film. It joins the captions of the
// shot that is there, unless only the film has some, which the shot's own would then hide.
function placeForCaption(seconds) {
  const {shots, captions, duration} = state.timeline;
  const index = shotAt(seconds);
  const shotHasSome = shots[index]?.caption || captions.some(({path}) => shotOfPath(path) === index);
  const filmHasSome = captions.some(({path}) => shotOfPath(path) < 0);
  const isForFilm = index < 0 || (filmHasSome && !shotHasSome);
  const owner = isForFilm ? {start: 0, duration} : shots[index];
  const time = round(Math.max(0, Math.min(seconds - owner.start, owner.duration - NEW_CAPTION_SECONDS)), 2);
  return {path: isForFilm ? "animation.captions" : `shots.${index}.animation.captions`, time};
}

// Adds a caption at the playhead, unless one starts there, and opens its words for typing.
async function addCaption() {
  const seconds = state.time ?? 0;
  let earlier;
  let existing;
  await edit(() => {
    const {path, time} = placeForCaption(seconds);
    earlier = new Set(items);
    existing = items.find((item) => item.path === path && Math.abs(item.time - time) < 0.1);
    return existing ? [] : {path, caption: [time, "Your caption"]};
  });
  const caption = existing ?? items.find((item) => item.kind === "caption" && !earlier.has(item));
  if (!caption) return;
  blockOf(caption).scrollIntoView({block: "nearest", inline: "nearest"});
  editSelected(caption);
}

async function addShot() {
  const refusal = await edit({path: "shots", add: "shot"});
  if (!refusal) setFocus(`shots.${state.timeline.shots.length - 1}`);
}

// Keeps the lanes up to date, and wires up the buttons that add a caption and a shot.
export function setUpTimeline() {
  setUpRuler();
  on("scene", showLanes);
  on("controls", markSelection);
  on("timeline selection", markSelection);
  byId("scrub").addEventListener("input", deselect);
  byId("add-caption").onclick = addCaption;
  byId("add-shot").onclick = addShot;
  byId("more-lanes").onclick = ({currentTarget: toggle}) => (toggle.ariaPressed = toggle.ariaPressed === "false");
}
