// The scene's text is the one truth: edits change it, in order, and all else follows it.

import {coalesced, debounced} from "./dom.js";
import {complain, tell} from "./messages.js";
import {ask} from "./server.js";
import {emit, state} from "./state.js";

const past = [];
const future = [];
let waiting = [];

export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

// A drag, or a run of typing. All its edits start from one text, and are one step to undo.
export class Gesture {
  before = null;
  after = null;
}

export function setText(text, gesture = null) {
  const goesOn = gesture?.after === state.text;
  if (text === state.text) return;
  if (!goesOn) past.push(state.text);
  if (gesture && !goesOn) gesture.before = state.text;
  if (gesture) gesture.after = text;
  future.length = 0;
  state.text = text;
  emit("text");
}

function travel(from, to) {
  if (!from.length) return;
  to.push(state.text);
  state.text = from.pop();
  tell([]);
  emit("travel");
  emit("text");
  refresh();
}

export const undo = () => settled().then(() => travel(past, future));
export const redo = () => settled().then(() => travel(future, past));

// Resolves to the refusal, if there is one. Unless `isQuiet`, that is also shown.
export function edit(edits, {gesture = null, isQuiet = false} = {}) {
  return new Promise((resolve) => {
    const last = waiting.at(-1);
    if (gesture && last?.gesture === gesture) waiting.pop().resolve(null);
    waiting.push({edits: [edits].flat(), gesture, isQuiet, resolve});
    work();
  });
}

// Brings the controls and the picture up to date with the text, the playhead and the focus.
export function refresh() {
  return waiting.length ? settled() : edit([]);
}

export const settled = () => work();

const refreshAtRest = debounced(refresh, 250);

const work = coalesced(async () => {
  while (waiting.length) {
    const job = waiting.shift();
    job.resolve(await carryOut(job));
  }
});

async function carryOut({edits, gesture, isQuiet}) {
  const shown = state.text;
  const text = gesture?.after === shown ? gesture.before : shown;
  const {focus, time} = state;
  let scene;
  try {
    scene = await ask("scene", {text, edits, focus, time, brief: Boolean(gesture)});
  } catch (refusal) {
    const isTheTextsOwn = !edits.length || state.text !== state.validText;
    if (state.text === shown && isTheTextsOwn) complain(refusal);
    else if (!isQuiet) tell([`Not changed: ${refusal.words}`]);
    return refusal;
  }
  if (state.text !== shown) return null;
  setText(scene.text, gesture);
  complain(null);
  if (edits.length) tell(scene.notes);
  const isNew = state.validText !== scene.text;
  state.validText = scene.text;
  state.timeline = scene.timeline;
  emit("scene", {isNew, inGesture: Boolean(gesture)});
  if (gesture) {
    refreshAtRest();
  } else if (state.focus === focus) {
    state.focus = scene.focus;
    state.controls = scene.controls;
    emit("controls");
  }
  return null;
}

export function setFocus(path) {
  state.focus = path;
  emit("focus");
  return edit([]);
}
