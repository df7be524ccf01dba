// The queue of edits, and undo and redo.
//
// The scene's text is the single source of truth. Edits go to the server one at a time, in order,
// and each answer brings a new text. The controls, the timeline and the picture follow from that.

import {coalesced, debounced} from "./dom.js";
import {identify} from "./items.js";
import {showError, showNotes} from "./messages.js";
import {ask} from "./server.js";
import {emit, state} from "./state.js";

// Whole texts, with the nearest to the present at the end.
const undoStack = [];
const redoStack = [];
const queue = [];
// The text and the playhead that the controls describe.
let described = {};

// Returns whether there is a change to undo.
export const canUndo = () => undoStack.length > 0;

// Returns whether there is a change to redo.
export const canRedo = () => redoStack.length > 0;

// A drag, or a run of typing. All its edits start from one text, and are one step to undo.
export class Gesture {
  // The text before its first edit, and after its latest.
  before = null;
  after = null;
}

// Replaces the scene's text, as a step to undo unless it continues a gesture.
export function setText(text, gesture = null) {
  if (text === state.text) return;
  const continuesGesture = gesture?.after === state.text;
  if (!continuesGesture) undoStack.push(state.text);
  if (gesture && !continuesGesture) gesture.before = state.text;
  if (gesture) gesture.after = text;
  redoStack.length = 0;
  state.text = text;
  emit("text");
}

// Takes the text from the top of one stack, and puts the present text on the other.
function stepThroughHistory(from, to) {
  if (!from.length) return;
  to.push(state.text);
  state.text = from.pop();
  showNotes([]);
  emit("history");
  emit("text");
  refresh();
}

// Undoes the last change, once every queued edit is done.
export const undo = () => settled().then(() => stepThroughHistory(undoStack, redoStack));

// Redoes the last change that was undone, once every queued edit is done.
export const redo = () => settled().then(() => stepThroughHistory(redoStack, undoStack));

// Queues one edit, or a list that is made as one step. A gesture's edit replaces its last one, if
// that is still waiting. Resolves to null, or to the refusal, which is also shown unless `isQuiet`.
// `edits` may be a function. It is called once the earlier edits are done, so it can look up where
// its item is by then. If it returns null, nothing is sent.
export function edit(edits, {gesture = null, isQuiet = false} = {}) {
  return new Promise((resolve) => {
    if (gesture && queue.at(-1)?.gesture === gesture) queue.pop().resolve(null);
    queue.push({edits, gesture, isQuiet, resolve});
    drainQueue();
  });
}

// Brings the controls and the picture up to date with the text, the playhead and the focus.
export function refresh() {
  return queue.length ? settled() : edit([]);
}

// Refreshes the controls if the queued edits leave them behind, as a drag does for a moment, or if
// the playhead has moved. An edit that is queued next finds them up to date.
export function refreshIfStale() {
  edit(() => (described.text === state.text && described.time === state.time ? null : []));
}

// Resolves once every queued edit is done.
export const settled = () => drainQueue();

const refreshSoon = debounced(refresh, 250);

const drainQueue = coalesced(async () => {
  while (queue.length) {
    const job = queue.shift();
    const edits = typeof job.edits === "function" ? job.edits() : job.edits;
    job.resolve(edits && (await send({...job, edits: [edits].flat()})));
  }
});

// Sends one job of the queue to the server, and takes up the answer. Resolves to any refusal.
async function send({edits, gesture, isQuiet}) {
  const textWhenSent = state.text;
  const text = gesture?.after === textWhenSent ? gesture.before : textWhenSent;
  const {focus, time} = state;
  let answer;
  try {
    answer = await ask("scene", {text, edits, focus, time, brief: Boolean(gesture)});
  } catch (refusal) {
    // The fault is in the text itself, and not in the edit, if the text was not valid before.
    const isErrorInText = !edits.length || state.text !== state.validText;
    if (isErrorInText) {
      // If the user has typed more meanwhile, the error may be mended already.
      if (state.text === textWhenSent) showError(refusal);
    } else if (!isQuiet) {
      showNotes([`Not changed: ${refusal.fullMessage}`]);
    }
    return refusal;
  }
  // The user may have typed in the YAML meanwhile, which makes this answer stale.
  if (state.text !== textWhenSent) return null;

  setText(answer.text, gesture);
  showError(null);
  if (edits.length) showNotes(answer.notes);
  const isNew = state.validText !== answer.text;
  state.validText = answer.text;
  state.timeline = answer.timeline;
  if (edits.length) state.hadEffect = answer.hasEffect;
  if (answer.controls) identify(answer.controls);
  if (isNew && edits.length && !gesture) emit("edited", {edits, notes: answer.notes});
  emit("scene", {isNew, inGesture: Boolean(gesture)});
  if (gesture) {
    refreshSoon();
  } else if (state.focus === focus) {
    state.focus = answer.focus;
    state.controls = answer.controls;
    described = {text: answer.text, time};
    state.overrides = answer.overrides;
    emit("controls");
  }
  return null;
}

// Makes the controls edit one shot or panel, or the whole scene if the path is "".
export function setFocus(path) {
  state.focus = path;
  emit("focus");
  return edit([]);
}
