// Shots, captions and keys, laid out in time and dragged along it.

import {button, byId, clamped, element, onDrag, rounded} from "./dom.js";
import {edit, setFocus} from "./editing.js";
import {textBox} from "./inputs.js";
import {setTime} from "./playback.js";
import {on, shotAt, state} from "./state.js";

const rows = byId("rows");
const inspector = byId("inspector");
// In seconds.
const SNAP = 0.05;
const NUDGE = 0.1;
let built = "";

const share = (seconds) => `${(100 * seconds) / state.timeline.duration}%`;
const snapped = (seconds) => rounded(Math.round(seconds / SNAP) * SNAP, 2);

function lane(title, ...blocks) {
  const name = typeof title === "string" ? element("span", {title}, title) : title;
  return element("div", {className: "lane"}, name, element("div", {className: "track"}, ...blocks));
}

function block(className, id, words, from, to) {
  const made = element("button", {className, id, title: words, ariaLabel: words});
  made.style.left = share(from);
  if (to !== undefined) made.style.width = share(to - from);
  return made;
}

// `move` is told by how many seconds, once it is let go. Until then only `follow` shows the drag.
function draggable(target, {move, select, remove, follow}) {
  follow ??= (pixels) => (target.style.translate = `${pixels}px`);
  target.onpointerdown = (event) => {
    event.stopPropagation();
    const secondsAPixel = state.timeline.duration / target.closest(".track").clientWidth;
    onDrag(target, event, {
      move: ({x}) => follow(x),
      async drop(offset) {
        if (!offset) return select?.();
        await move(offset.x * secondsAPixel);
        follow(0);
      },
    });
  };
  target.onkeydown = (event) => {
    const act = {ArrowLeft: () => move(-NUDGE), ArrowRight: () => move(NUDGE), Enter: select, Delete: remove}[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  };
  return target;
}

function inspect(...children) {
  inspector.replaceChildren(...children);
}

async function editThenClear(change) {
  inspect();
  await edit(change);
}

function shotBlock(shot, index) {
  const {shots} = state.timeline;
  const path = `shots.${index}`;
  const made = block("shot", `${path}:block`, shot.name, shot.start, shot.start + shot.duration);
  const width = made.style.width;
  const edge = draggable(element("span", {className: "edge", id: `${path}:edge`}), {
    follow: (pixels) => (made.style.width = `calc(${width} + ${pixels}px)`),
    move: (seconds) => edit({path: `${path}.duration`, value: Math.max(0.1, snapped(shot.duration + seconds))}),
  });
  made.append(shot.caption ? `${shot.name}: ${shot.caption}` : shot.name, edge);
  return draggable(made, {
    select() {
      inspect();
      if (shotAt(state.time) !== index) setTime(shot.start + shot.duration / 2);
      setFocus(path);
    },
    remove: () => edit({path: "shots", remove: index}),
    async move(seconds) {
      const middle = shot.start + shot.duration / 2 + seconds;
      const passed = shots.filter((other) => other !== shot && other.start + other.duration / 2 < middle).length;
      const place = Math.abs(seconds) === NUDGE ? clamped(index + Math.sign(seconds), 0, shots.length - 1) : passed;
      if (state.focus) await setFocus("");
      return edit({path: "shots", move: [index, place]});
    },
  });
}

function inspectCaption({path, start, time, text}) {
  const {input, show} = textBox((words) => edit({path, caption: [time, words]}).then((refusal) => {
    if (!refusal) show({text: words});
    return refusal;
  }));
  Object.assign(input, {id: "caption-words", ariaLabel: "The caption's words"});
  show({text, unset: "no words: the one before ends here"});
  inspect(input, button("Remove", () => editThenClear({path, caption: [time, null]}), {id: "remove-caption"}));
  setTime(start + time);
  input.select();
}

function captionBlock(caption) {
  const {path, start, index, time, end, text} = caption;
  const made = block(text ? "caption" : "caption empty", `${path}.${index}:block`, text || "no caption", start + time, start + end);
  made.append(text);
  return draggable(made, {
    select: () => inspectCaption(caption),
    remove: () => editThenClear({path, caption: [time, null]}),
    move: (seconds) => editThenClear({path, "move caption": [index, snapped(time + seconds)]}),
  });
}

function keyBlock({path, title, start}, key, index) {
  const remove = () => editThenClear({path, unkey: index});

  async function select() {
    const eases = element("select", {id: "ease", ariaLabel: "How it arrives at this key"});
    eases.append(...state.timeline.eases.map((name) => new Option(name)));
    eases.value = state.timeline.tracks.find((track) => track.path === path).keys[index].ease;
    eases.onchange = () => edit({path, ease: [index, eases.value]});
    inspect(eases, button("Remove", remove, {id: "remove-key"}));
    setTime(start + key.time);
    const shot = path.match(/^shots\.\d+/)?.[0] ?? "";
    if (shot !== state.focus) setFocus(shot);
  }

  const made = block("key", `${path}.${index}:block`, `${title} at ${key.time} s`, start + key.time);
  const move = (seconds) => editThenClear({path, "move key": [index, snapped(key.time + seconds)]});
  return draggable(made, {select, remove, move});
}

// The same value in several shots shares a lane.
function trackLanes(tracks) {
  const lanes = new Map();
  for (const track of tracks) {
    const name = `${track.path.startsWith("shots.")} ${track.title}`;
    lanes.set(name, [...(lanes.get(name) ?? []), track]);
  }
  return [...lanes.values()].map((own) =>
    lane(own[0].title, ...own.flatMap((track) => track.keys.map((key, index) => keyBlock(track, key, index)))));
}

function showRows() {
  const {timeline} = state;
  const described = JSON.stringify(timeline);
  if (!timeline || described === built) return;
  built = described;
  const {shots, captions, tracks} = timeline;
  const focused = rows.contains(document.activeElement) && document.activeElement.id;
  const hint = element("p", {className: "hint"}, "Press ◇ beside a control, move the playhead, and change the value.");
  rows.replaceChildren(
    ...(shots.length ? [lane("Shots", ...shots.map(shotBlock))] : []),
    ...(captions.length ? [lane("Captions", ...captions.map(captionBlock))] : []),
    ...(tracks.length ? trackLanes(tracks) : [hint]),
  );
  if (focused) byId(focused)?.focus();
  markFocus();
}

function markFocus() {
  for (const shot of rows.querySelectorAll(".shot")) {
    shot.ariaPressed = `${state.focus}.`.startsWith(shot.id.replace(":block", "."));
  }
}

async function addCaption() {
  const now = state.time ?? 0;
  const shot = shotAt(now);
  const start = state.timeline.shots[shot]?.start ?? 0;
  const path = `${shot < 0 ? "" : `shots.${shot}.`}animation.captions`;
  const time = rounded(now - start, 2);
  const earlier = state.timeline.captions.find((own) => own.path === path && own.time === time);
  const caption = earlier ?? {path, start, time, text: "Your caption"};
  if (!(await edit({path, caption: [time, caption.text]}))) inspectCaption(caption);
}

async function addShot() {
  if (!(await edit({path: "shots", add: "shot"}))) setFocus(`shots.${state.timeline.shots.length - 1}`);
}

function showPlayhead() {
  rows.style.setProperty("--playhead", state.time === null ? "-9px" : share(state.time));
}

export function setUpTimeline() {
  on("scene", showRows);
  on("controls", markFocus);
  on("time", showPlayhead);
  // What it shows is known by its index or its time, which an undo may change.
  on("travel", () => inspect());
  byId("scrub").addEventListener("input", () => inspect());
  byId("add-caption").onclick = addCaption;
  byId("add-shot").onclick = addShot;
}
