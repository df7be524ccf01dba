// "Keep this view": the edits that write the user's pan and zoom into the scene.

import {round} from "./dom.js";
import {shotAt, shotOfPath, state} from "./state.js";

// Returns the edits that make a panel show a view at a time, which is null for the still.
// A camera that has keyframes gets one more. Any other is changed for as long as it is in use.
export function editsToKeep({panel, center, span}, time, hasPanels) {
  // This keeps four significant figures of the span.
  const digits = Math.max(0, 3 - Math.floor(Math.log10(span)));
  const values = [center.map((cells) => round(cells, digits)), round(span, digits)];
  const index = shotAt(time);
  const shot = state.timeline?.shots[index];
  const inPanel = hasPanels ? `panels.${panel}.camera` : "camera";
  const inShot = (path) => `shots.${index}.${path}`;

  // A shot's track wins over the film's, and a panel's over that of the whole page.
  const tracks = time === null ? [] : state.timeline.tracks;
  for (const path of [inShot(inPanel), inShot("camera"), inPanel, "camera"]) {
    const track = tracks.find(({at}) => at === `${path}.center` || at === `${path}.span`);
    if (track) return [{path, view: [time - track.start, ...values]}];
  }
  const isForShot = shot && (shot.hasCamera || shotOfPath(state.focus) === index);
  const path = isForShot ? inShot(inPanel) : inPanel;
  return [{path: `${path}.center`, value: values[0]}, {path: `${path}.span`, value: values[1]}];
}
