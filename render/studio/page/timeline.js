// The timeline's lanes: shots, captions and keyframes, as blocks that can be dragged along in time.
// The server describes them in controls/timeline.py. The "inspector" above the lanes has the inputs
// for the block that was last clicked.

import {button, byId, clamp, element, followDrag, round} from "./dom.js";
import {edit, setFocus} from "./edits.js";
import {textBox} from "./inputs.js";
import {setTime} from "./playback.js";
import {on, shotAt, shotOfPath, state} from "./state.js";

const lanes = byId("rows");
const inspector = byId("inspector");
// A dragged time is rounded to a multiple of this.
const SNAP_SECONDS = 0.05;
// An arrow on the keyboard moves a block by this much.
const NUDGE_SECONDS = 0.1;
// The JSON of the timeline that the lanes were built from.
let shownTimeline = "";

const asPercentage = (seconds) => `${(100 * seconds) / state.timeline.duration}%`;
const snap = (seconds) => round(Math.round(seconds / SNAP_SECONDS) * SNAP_SECONDS, 2);

function lane(title, blocks) {
  const name = element("span", {title}, title);
  return element("div", {className: "lane"}, name, element("div", {className: "track"}, ...blocks));
}

// Makes a block that lies between two times in the film. With no `to`, it marks a moment.
function block(className, id, title, from, to) {
  const node = element("button", {className, id, title, ariaLabel: title});
  node.style.left = asPercentage(from);
  if (to !== undefined) node.style.width = asPercentage(to - from);
  return node;
}

// Lets an element be worked by pointer and by keyboard, and returns it.
//   move     Takes the distance in seconds, once the element is let go.
//   preview  Takes the distance in pixels, during the drag. By default it shifts the element.
//   select   Is called on a click or Enter.
//   remove   Is called on Delete.
function makeDraggable(target, {move, preview, select, remove}) {
  preview ??= (pixels) => (target.style.translate = `${pixels}px`);
  target.onpointerdown = (event) => {
    event.stopPropagation();
    const secondsPerPixel = state.timeline.duration / target.closest(".track").clientWidth;
    followDrag(target, event, {
      move: ({x}) => preview(x),
      async drop(offset) {
        if (!offset) return select?.();
        await move(offset.x * secondsPerPixel);
        preview(0);
      },
    });
  };
  const actions = {
    ArrowLeft: () => move(-NUDGE_SECONDS),
    ArrowRight: () => move(NUDGE_SECONDS),
    Enter: select,
    Delete: remove,
  };
  target.onkeydown = (event) => {
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
  return target;
}

function clearInspector() {
  inspector.replaceChildren();
}

// Makes an edit after which the inspector would be about the wrong block.
async function editAndDeselect(change) {
  clearInspector();
  await edit(change);
}

// Returns the index that a shot takes when it is moved by some seconds. A nudge moves it by one.
function newShotIndex(index, seconds) {
  const {shots} = state.timeline;
  if (Math.abs(seconds) === NUDGE_SECONDS) return clamp(index + Math.sign(seconds), 0, shots.length - 1);
  const middleOf = (shot) => shot.start + shot.duration / 2;
  const middle = middleOf(shots[index]) + seconds;
  return shots.filter((other, otherIndex) => otherIndex !== index && middleOf(other) < middle).length;
}

// Makes a shot's block. Dragging it reorders the shots, and dragging its end changes its length.
function shotBlock(shot, index) {
  const path = `shots.${index}`;
  const node = block("shot", `${path}:block`, shot.name, shot.start, shot.start + shot.duration);
  const width = node.style.width;
  const edge = makeDraggable(element("span", {className: "edge", id: `${path}:edge`}), {
    preview: (pixels) => (node.style.width = `calc(${width} + ${pixels}px)`),
    move: (seconds) => edit({path: `${path}.duration`, value: Math.max(0.1, snap(shot.duration + seconds))}),
  });
  node.append(shot.caption ? `${shot.name}: ${shot.caption}` : shot.name, edge);
  return makeDraggable(node, {
    select() {
      clearInspector();
      if (shotAt(state.time) !== index) setTime(shot.start + shot.duration / 2);
      setFocus(path);
    },
    remove: () => edit({path: "shots", remove: index}),
    async move(seconds) {
      const newIndex = newShotIndex(index, seconds);
      if (state.focus) await setFocus("");
      return edit({path: "shots", move: [index, newIndex]});
    },
  });
}

// Moves the playhead to a caption, and shows a box for its words in the inspector.
function selectCaption({path, start, time, text}) {
  const {input, show} = textBox(async (words) => {
    const refusal = await edit({path, caption: [time, words]});
    if (!refusal) show({text: words});
    return refusal;
  });
  Object.assign(input, {id: "caption-words", ariaLabel: "The caption's words"});
  show({text, unset: "no words: the one before ends here"});
  const remove = button("Remove", () => editAndDeselect({path, caption: [time, null]}), {id: "remove-caption"});
  inspector.replaceChildren(input, remove);
  setTime(start + time);
  input.select();
}

function captionBlock(caption) {
  const {path, start, index, time, end, text} = caption;
  const className = text ? "caption" : "caption empty";
  const node = block(className, `${path}.${index}:block`, text || "no caption", start + time, start + end);
  node.append(text);
  return makeDraggable(node, {
    select: () => selectCaption(caption),
    remove: () => editAndDeselect({path, caption: [time, null]}),
    move: (seconds) => editAndDeselect({path, "move caption": [index, snap(time + seconds)]}),
  });
}

// Makes a keyframe's block. Selecting it shows a menu of eases, and puts its shot in focus.
function keyframeBlock({path, title, start}, keyframe, index) {
  const remove = () => editAndDeselect({path, unkey: index});
  const move = (seconds) => editAndDeselect({path, "move key": [index, snap(keyframe.time + seconds)]});

  function select() {
    const eases = element("select", {id: "ease", ariaLabel: "How it arrives at this keyframe"});
    eases.append(...state.timeline.eases.map((name) => new Option(name)));
    eases.value = state.timeline.tracks.find((track) => track.path === path).keys[index].ease;
    eases.onchange = () => edit({path, ease: [index, eases.value]});
    inspector.replaceChildren(eases, button("Remove", remove, {id: "remove-keyframe"}));
    setTime(start + keyframe.time);
    const shot = shotOfPath(path);
    const focus = shot < 0 ? "" : `shots.${shot}`;
    if (focus !== state.focus) setFocus(focus);
  }

  const node = block("keyframe", `${path}.${index}:block`, `${title} at ${keyframe.time} s`, start + keyframe.time);
  return makeDraggable(node, {select, remove, move});
}

// Makes the lanes of keyframes. The tracks of one setting in several shots go in one lane.
function trackLanes(tracks) {
  const byLane = new Map();
  for (const track of tracks) {
    const name = `${track.path.startsWith("shots.")} ${track.title}`;
    if (!byLane.has(name)) byLane.set(name, {title: track.title, blocks: []});
    byLane.get(name).blocks.push(...track.keys.map((keyframe, index) => keyframeBlock(track, keyframe, index)));
  }
  return [...byLane.values()].map(({title, blocks}) => lane(title, blocks));
}

// Rebuilds the lanes if the timeline has changed. The keyboard's focus stays on the same block.
function showLanes() {
  const {timeline} = state;
  const json = JSON.stringify(timeline);
  if (!timeline || json === shownTimeline) return;
  shownTimeline = json;
  const {shots, captions, tracks} = timeline;
  const focusedId = lanes.contains(document.activeElement) && document.activeElement.id;
  const nodes = [];
  if (shots.length) nodes.push(lane("Shots", shots.map(shotBlock)));
  if (captions.length) nodes.push(lane("Captions", captions.map(captionBlock)));
  if (tracks.length) nodes.push(...trackLanes(tracks));
  else nodes.push(element("p", {className: "hint"}, "Press ◇ beside a control, move the playhead, and change the value."));
  lanes.replaceChildren(...nodes);
  if (focusedId) byId(focusedId)?.focus();
  markShotInFocus();
}

function markShotInFocus() {
  lanes.querySelectorAll(".shot").forEach((node, index) => (node.ariaPressed = index === shotOfPath(state.focus)));
}

// Adds a caption at the playhead, to the shot that is there, and selects it.
async function addCaption() {
  const now = state.time ?? 0;
  const shot = shotAt(now);
  const start = state.timeline.shots[shot]?.start ?? 0;
  const path = shot < 0 ? "animation.captions" : `shots.${shot}.animation.captions`;
  const time = round(now - start, 2);
  const existing = state.timeline.captions.find((other) => other.path === path && other.time === time);
  const caption = existing ?? {path, start, time, text: "Your caption"};
  const refusal = await edit({path, caption: [time, caption.text]});
  if (!refusal) selectCaption(caption);
}

async function addShot() {
  const refusal = await edit({path: "shots", add: "shot"});
  if (!refusal) setFocus(`shots.${state.timeline.shots.length - 1}`);
}

function showPlayhead() {
  lanes.style.setProperty("--playhead", state.time === null ? "-9px" : asPercentage(state.time));
}

// Keeps the lanes up to date, and wires up the buttons that add a caption and a shot.
export function setUpTimeline() {
  on("scene", showLanes);
  on("controls", markShotInFocus);
  on("time", showPlayhead);
  // The inspector knows its block by an index or a time, and an undo may change those.
  on("history", clearInspector);
  byId("scrub").addEventListener("input", clearInspector);
  byId("add-caption").onclick = addCaption;
  byId("add-shot").onclick = addShot;
}
