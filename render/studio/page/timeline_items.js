// The things on the timeline: shots, captions, sounds and keyframes, each with an identity.
//
// The server describes them by position, in controls/timeline.py, and any edit may change the
// positions. So each new description is matched with the last, and a thing keeps the same object for
// as long as it exists. An edit that waits in the queue can then read where its thing is by now.
//
// Every item has a `kind`, an element's `id`, a `lane` with its `laneTitle`, and a `title`. `from`
// and `to` are seconds of the film, and a keyframe has no `to`. `likenesses` are the ways in which
// to recognise it, from the surest. The rest is as the server gave it.

import {shotOfPath} from "./state.js";

// The items of the latest timeline, lane by lane.
export const items = [];

const inShot = (path) => shotOfPath(path) >= 0;

function shotItem(shot, index) {
  const {name, version, start, duration} = shot;
  const likenesses = [[version, index], [version], [name]];
  const place = {lane: "shots", laneTitle: "Shots", from: start, to: start + duration};
  return {...shot, ...place, kind: "shot", id: `shots.${index}`, path: `shots.${index}`, index, title: name, likenesses};
}

// Returns the items of captions that have words. An entry with none is the `ending` of the one before.
function captionItems({captions, shots}) {
  const wholeShots = shots.flatMap(({caption: text, start, duration}, index) => {
    const end = captions.find(({path}) => shotOfPath(path) === index)?.time ?? duration;
    return text ? [{path: `shots.${index}.caption`, index: 0, start, time: 0, end, text, isWholeShot: true}] : [];
  });
  const all = [...captions, ...wholeShots];
  // The shots' captions share the lane of the film's, unless some would lie on top of each other.
  const {true: ofShots = [], false: ofFilm = []} = Object.groupBy(all.filter(({text}) => text), ({path}) => inShot(path));
  const needsTwoLanes = ofShots.some(({start, time, end}) => ofFilm.some((other) => other.time < start + end && start + time < other.end));
  return all.flatMap((caption, place) => {
    const {path, index, start, time, end, text} = caption;
    if (!text) return [];
    const later = all.slice(place + 1, place + 3).filter((other) => other.path === path);
    const lane = needsTwoLanes && inShot(path) ? "Shots' captions" : "Captions";
    return {
      ...caption, kind: "caption", id: `${path}.${index}`, lane, laneTitle: lane, title: text,
      from: start + time, to: start + end,
      ending: later[0]?.text === "" ? later[0].time : null,
      nextStart: later.find((other) => other.text)?.time ?? null,
      likenesses: [[path, time, text], [text], [path, time]],
    };
  });
}

// Each sound has a lane. The first sounds of all the shots never overlap, so they share one.
function soundItem(sound, order) {
  const {path, index, name, start, time, end} = sound;
  const place = {lane: `sound ${inShot(path)} ${index}`, laneTitle: inShot(path) ? "Shots' sound" : "Sound"};
  const likenesses = [[path, name, time], [name], [path, index]];
  return {...sound, ...place, kind: "sound", id: `${path}.${index}`, order, title: name, from: start + time, to: start + end, likenesses};
}

// The tracks of one setting in several shots share a lane.
function keyframeItems({path, title, start, keys}) {
  const lane = `track ${inShot(path)} ${title}`;
  return keys.map(({time, ease, value}, index) => ({
    kind: "keyframe", id: `${path}.${index}`, lane, laneTitle: title, title: `${title}: ${value}`,
    path, index, start, time, ease, value, from: start + time, count: keys.length,
    // The line that joins it to the keyframe before.
    lead: index ? time - keys[index - 1].time : 0,
    likenesses: [[path, time, value], [lane, time, value], [path, time], [lane, value]],
  }));
}

// Returns a map from each new item to the old one that it is, where there is one.
function matches(oldItems, newItems) {
  const found = new Map();
  const unmatched = new Set(oldItems);
  for (let rank = 0; rank < 4; rank++) {
    const likeness = ({kind, likenesses}) => JSON.stringify([kind, likenesses[rank] ?? likenesses.at(-1)]);
    const candidates = Map.groupBy(unmatched, likeness);
    for (const item of newItems.filter((other) => !found.has(other))) {
      const old = candidates.get(likeness(item))?.shift();
      if (old) found.set(item, old);
      unmatched.delete(old);
    }
  }
  return found;
}

// Brings `items` up to date with the server's description, which is null if there is no film.
export function updateItems(timeline) {
  const {shots = [], captions = [], sounds = [], tracks = []} = timeline ?? {};
  const fresh = [...shots.map(shotItem), ...captionItems({captions, shots}), ...sounds.map(soundItem), ...tracks.flatMap(keyframeItems)];
  const olds = matches(items, fresh);
  items.splice(0, items.length, ...fresh.map((item) => Object.assign(olds.get(item) ?? {}, item)));
}
