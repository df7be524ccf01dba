// The state that the page's modules have in common, and the events by which they hear of changes.
//
//   text          The scene's text has changed.
//   saved         The text has been saved.
//   export        An export has made progress, or has ended. The detail is its status.
//   history       An undo or a redo has happened.
//   edited        Some edits that are no gesture have changed it. The detail is {edits, notes}.
//   scene         The server has accepted the text. The detail is {isNew, inGesture}.
//   controls      There is a new description of the controls.
//   focus         Another shot or panel has been put in focus.
//   selection     Another row of the layer list is selected, or the rows have changed.
//   time          The playhead has moved.
//   timeline selection  Another item, or none, is selected on the timeline.
//   picture       A picture is on screen. The detail is its facts, cameras and handles.
//   no picture    A picture has failed, or has been stopped.
//   error line    The detail is the line of the YAML that has an error, or null.
//   show tab      Asks for the side panel's tab that the detail names.
//   tab shown     A tab of the side panel has come into view.

// The page's state. It is one object, so that every module sees each change.
export const state = {
  // The scene as typed, and as it last was when it had no error.
  text: "",
  validText: null,
  // The server's descriptions of the file, the timeline and the controls.
  disk: null,
  timeline: null,
  controls: [],
  // The paths of the values that shots and panels override.
  overrides: [],
  // False if the last edit shows nowhere in the picture.
  hadEffect: true,
  // The path of the shot or panel that the controls are for, or "" for the whole scene.
  focus: "",
  // The playhead, in seconds. null shows the scene's own values.
  time: null,
  isPlaying: false,
  // The user's pan and zoom, as {panel, center, span}, or null. It is no part of the scene.
  view: null,
};

const events = new EventTarget();

// Calls `listener` with the detail of each event that has this name.
export function on(name, listener) {
  events.addEventListener(name, (event) => listener(event.detail));
}

// Sends an event to its listeners, at once.
export function emit(name, detail) {
  events.dispatchEvent(new CustomEvent(name, {detail}));
}

// Returns the whole path of a setting of the shot or panel that is in focus.
export function pathInFocus(path) {
  return state.focus ? `${state.focus}.${path}` : path;
}

// Returns the index of the shot that a path leads to or into, or -1 if there is none.
export function shotOfPath(path) {
  return Number(path.match(/^shots\.(\d+)/)?.[1] ?? -1);
}

// Returns the index of the shot that shows at a time in the film, or -1 if there is none.
export function shotAt(time) {
  if (time === null) return -1;
  const shots = state.timeline?.shots ?? [];
  return shots.findLastIndex((shot) => shot.start <= time + 1e-6);
}

// Returns the playhead's time from the start of the shot that a path leads into, or of the film.
export function timeFor(path) {
  if (state.time === null) return null;
  const shot = state.timeline?.shots[shotOfPath(path)];
  return state.time - (shot?.start ?? 0);
}
