// What the parts of the page share, and how they hear that it has changed.

export const state = {
  // The scene as typed, and as it last was when it had no error.
  text: "",
  validText: null,
  disk: null,
  timeline: null,
  controls: [],
  // The path of the shot or panel that the controls are for, if any.
  focus: "",
  // The playhead, in seconds. null shows the scene's own values.
  time: null,
  isPlaying: false,
  // A camera of the viewer's own, which is no part of the scene.
  look: null,
};

const bus = new EventTarget();

export function on(name, hear) {
  bus.addEventListener(name, (event) => hear(event.detail));
}

export function emit(name, detail) {
  bus.dispatchEvent(new CustomEvent(name, {detail}));
}

export const withinFocus = (path) => (state.focus ? `${state.focus}.${path}` : path);

export function shotAt(time) {
  const shots = state.timeline?.shots ?? [];
  return time === null ? -1 : shots.findLastIndex((shot) => shot.start <= time + 1e-6);
}

// The playhead, on the clock of the shot that a path leads into.
export function timeFor(path) {
  const shot = state.timeline?.shots[path.match(/^shots\.(\d+)\./)?.[1]];
  return state.time === null ? null : state.time - (shot?.start ?? 0);
}
