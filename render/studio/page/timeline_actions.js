// The edits that move, resize and remove each kind of item on the timeline.
//
// Each function takes an item, and any new time in seconds of the film. It returns the edits to make,
// or else a sentence that says why there are none.

import {clamp, round} from "./dom.js";
import {edit} from "./edits.js";
import {showNotes} from "./messages.js";
import {shotOfPath, state} from "./state.js";
import {items} from "./timeline_items.js";

// Nothing is made shorter than this, in seconds.
export const SHORTEST = 0.1;

const within = (item, time) => round(time - item.start, 3);
const isSame = (a, b) => Math.abs(a - b) < 0.005;
const roomOf = (item) => (state.timeline.shots[shotOfPath(item.path)] ?? state.timeline).duration;
const ownerOf = (item) => (shotOfPath(item.path) < 0 ? "the film" : "its shot");

const shot = {
  // It takes the place where its middle is dropped.
  move({index, duration}, time) {
    const middleOf = (other) => other.start + other.duration / 2;
    const earlier = state.timeline.shots.filter((other, place) => place !== index && middleOf(other) < time + duration / 2);
    if (earlier.length !== index) return shot.step({index}, earlier.length - index);
    return "Shots follow one another with no gaps. Drag a shot past another to reorder them, or drag its end.";
  },
  step({index}, places) {
    const {shots} = state.timeline;
    if (!shots[index + places]) return `This shot is already the ${places < 0 ? "first" : "last"}.`;
    return {path: "shots", move: [index, index + places]};
  },
  resize(item, time) {
    const shortest = Math.max(SHORTEST, item.dissolve);
    const value = Math.max(shortest, within(item, time));
    if (!isSame(value, item.duration)) return {path: `${item.path}.duration`, value};
    return `This shot cannot be shorter than ${item.dissolve > SHORTEST ? "its dissolve" : `${SHORTEST} s`}.`;
  },
  remove: ({index}) => ({path: "shots", remove: index}),
};

// Returns why a caption's times cannot be changed, if they cannot.
function whyFixed({file, isWholeShot}) {
  if (file) return `These captions come from ${file}. Change that file, or press Edit here to copy them into the scene.`;
  return isWholeShot ? "This caption lasts for its whole shot. Use + Caption for one with times of its own." : null;
}

// Returns why an item cannot go to a time, if it is at that end of the film already.
function whyStuck(item, time, latest) {
  if (!isSame(clamp(time, 0, latest), item.from)) return null;
  return `This ${item.kind} is already at the ${time < item.from ? "start" : "end"} of the film.`;
}

const caption = {
  move(item, time) {
    const obstacle = whyFixed(item) ?? whyStuck(item, time, state.timeline.duration - SHORTEST);
    return obstacle ?? {path: item.path, "move caption": [item.index, within(item, time)]};
  },
  resize(item, time) {
    const {path, ending, nextStart} = item;
    if (whyFixed(item)) return whyFixed(item);
    const latest = nextStart ?? roomOf(item);
    const end = clamp(within(item, time), round(item.time + SHORTEST, 3), latest);
    if (isSame(end, item.end) && time < item.to) return `A caption cannot be shorter than ${SHORTEST} s.`;
    if (isSame(end, item.end)) return `This caption already lasts until ${nextStart === null ? `the end of ${ownerOf(item)}` : "the next one"}.`;
    return [ending !== null && {path, caption: [ending, null]}, end < latest && {path, caption: [end, ""]}].filter(Boolean);
  },
  // A caption with no words is removed.
  reword(item, words) {
    const {path, time, file, isWholeShot} = item;
    if (file) return whyFixed(item);
    const kept = words.trim() ? words : null;
    return isWholeShot ? {path, words: kept ?? ""} : {path, caption: [time, kept]};
  },
  remove: (item) => caption.reword(item, ""),
  // Writes all of a file's captions into the scene. In a file, braces are plain words.
  copyIn({path}) {
    const entries = new Map();
    for (const {time, end, text, ...other} of items.filter((item) => item.path === path)) {
      entries.set(round(time, 3), text.replace(/[{}]/g, "$&$&"));
      if (end < roomOf(other)) entries.set(round(end, 3), "");
    }
    return {path, yaml: `{${[...entries].map(([time, text]) => `${time}: ${JSON.stringify(text)}`).join(", ")}}`};
  },
};

const sound = {
  move(item, time) {
    const {id, until} = item;
    const from = clamp(within(item, time), 0, round(roomOf(item) - SHORTEST, 3));
    if (isSame(from, item.time)) return `This sound is already at the ${time < item.from ? "start" : "end"} of ${ownerOf(item)}.`;
    const edits = [{path: `${id}.from`, value: from}];
    if (until !== null) edits.push({path: `${id}.until`, value: round(until + from - item.time, 3)});
    // In this order, it never stops before it starts.
    return from > item.time ? edits.reverse() : edits;
  },
  resize(item, time) {
    const end = clamp(within(item, time), round(item.time + SHORTEST, 3), item.latestEnd);
    if (!isSame(end, item.end)) return {path: `${item.id}.until`, value: end < item.latestEnd ? end : null};
    if (time < item.to) return `A sound cannot be shorter than ${SHORTEST} s.`;
    return `This sound already plays to ${isSame(end, roomOf(item)) ? `the end of ${ownerOf(item)}` : "the end of its file"}.`;
  },
  remove: ({path, index}) => ({path, remove: index}),
};

const keyframe = {
  move: (item, time) => whyStuck(item, time, state.timeline.duration) ?? {path: item.path, "move key": [item.index, within(item, time)]},
  setEase: ({path, index}, ease) => ({path, ease: [index, ease]}),
  remove: ({path, index}) => ({path, unkey: index}),
};

const ACTIONS = {shot, caption, sound, keyframe};

// Returns why an item has no effect on the film, if it has none.
export function whyIdle({kind, isHidden, count}) {
  if (kind === "caption" && isHidden) return "This caption never shows, because the shot has captions of its own.";
  return kind === "keyframe" && count === 1 ? "One keyframe holds its value. Add another to make it change." : null;
}

// Queues an action on an item, and resolves to any refusal. `argument` may be a function, which is
// called only when the earlier edits are done.
export async function act(item, name, argument) {
  let reason = null;
  let textBefore;
  const wasHidden = item.isHidden;
  const refusal = await edit(() => {
    textBefore = state.text;
    const given = typeof argument === "function" ? argument() : argument;
    const edits = items.includes(item) ? ACTIONS[item.kind][name](item, given) : `That ${item.kind} is no longer there.`;
    if (typeof edits !== "string") return edits;
    reason = edits;
    return [];
  });
  if (item.isHidden && !wasHidden) reason = whyIdle(item);
  if (name === "move" && !refusal && state.text === textBefore) reason ??= `Another ${item.kind} is in the way.`;
  if (reason) showNotes([reason]);
  return refusal;
}
