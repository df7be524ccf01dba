// The scene's file: saving it, noticing that it has changed on disk, and keeping unsaved work.

import {byId, coalesced, debounced} from "./dom.js";
import {canRedo, canUndo, redo, refresh, setText, undo} from "./edits.js";
import {commitTyping, isTyping} from "./inputs.js";
import {showError, showNotes, showOffer} from "./messages.js";
import {ask, identity} from "./server.js";
import {emit, on, state} from "./state.js";

const POLL_MILLISECONDS = 600;

// The file as it is on disk, while the user has yet to choose between that and their own text.
let conflictingFile = null;
let isSaving = false;
// The last text that the server stored as a draft.
let draftText = null;

function showHeader() {
  const {text, disk} = state;
  document.title = disk.name;
  byId("name").textContent = disk.name;
  const whenUnchanged = disk.isCopy ? "" : "saved";
  byId("saved").textContent = text === disk.text ? whenUnchanged : "edited";
  byId("undo").disabled = !canUndo();
  byId("redo").disabled = !canRedo();
}

// Makes this the version of the file that the text is compared with, and that a save replaces.
function acceptFile(file) {
  state.disk = file;
  conflictingFile = null;
  byId("conflict").hidden = true;
  showHeader();
}

// Replaces the page's text with the file's.
function loadFile(file) {
  acceptFile(file);
  setText(file.text);
  refresh();
}

function showConflict(file) {
  conflictingFile = file;
  byId("conflict").hidden = false;
}

// Follows a change on disk. If the page has unsaved changes too, the user is asked which to keep.
function handleDiskChange(file) {
  if (file.revision <= (conflictingFile ?? state.disk).revision) return;
  if (file.version === state.disk.version) {
    // The text is the same, so a file that it names has changed. The picture must be drawn again.
    acceptFile(file);
    state.validText = null;
  } else if (state.text === state.disk.text || state.text === file.text) {
    acceptFile(file);
    setText(file.text);
  } else {
    showConflict(file);
  }
  refresh();
}

async function save() {
  isSaving = true;
  try {
    if (await commitTyping()) return showNotes(["Not saved, since the value that you typed was refused."]);
    const answer = await ask("save", {text: state.text, version: state.disk.version});
    if (answer.saved) acceptFile(answer.disk);
    else showConflict(answer.disk);
    storeUnsavedText();
  } catch (refusal) {
    showError(refusal);
  } finally {
    isSaving = false;
  }
}

const storageName = () => `text of ${identity.document}`;

// Unsaved text is kept twice: at once in the tab, for a reload, and soon on the server, for a restart.
function storeUnsavedText() {
  const {text, disk} = state;
  if (text === disk.text) sessionStorage.removeItem(storageName());
  else sessionStorage.setItem(storageName(), JSON.stringify({text, version: disk.version}));
  keepDraftSoon();
}

// Stores the text on the server as this tab's draft.
export const keepDraft = coalesced(async () => {
  const {text, disk} = state;
  try {
    await ask("draft", {text, version: disk.version});
    draftText = text;
  } catch (refusal) {
    showNotes([`Unsaved work cannot be kept: ${refusal.fullMessage}`]);
  }
});

const keepDraftSoon = debounced(keepDraft, 400);

// Switches this tab to another of the server's documents, which reloads the page.
export function openDocument(id) {
  location.hash = id;
}

// Returns the date and time at which a draft was written, in the user's locale.
export function draftDate(draft) {
  return new Date(1000 * draft.time).toLocaleString([], {dateStyle: "medium", timeStyle: "short"});
}

// Opens a draft in this tab, after keeping the tab's own unsaved work.
export async function restoreDraft(draft) {
  if (state.disk) await keepDraft();
  const {disk} = await ask("restore", {draft: draft.id});
  openDocument(disk.id);
}

// Brings back this tab's unsaved text. If it has none, offers any earlier draft of the same scene.
function recoverUnsavedWork(start) {
  const unsaved = JSON.parse(sessionStorage.getItem(storageName())) ?? start.draft;
  const earlier = start.drafts.find((draft) => draft.origin === start.disk.origin);
  if (unsaved && unsaved.text !== state.text) {
    if (unsaved.version !== start.disk.version && !start.disk.isCopy) {
      state.disk = {...start.disk, version: unsaved.version};
      showConflict(start.disk);
    }
    setText(unsaved.text);
    showOffer("Your unsaved changes are back.", {"Keep them": () => {}, "Discard": () => loadFile(start.disk)});
  } else if (earlier) {
    showOffer(`There is unsaved work on this scene, from ${draftDate(earlier)}.`, {
      "Restore": () => restoreDraft(earlier).catch(showError),
      "Discard": () => ask("drafts", {discard: earlier.id}),
    });
  }
}

// Handles Ctrl+S, Ctrl+Z and Ctrl+Y. A box that is being typed in keeps its own undo and redo.
function handleShortcut(event) {
  const actions = {s: save, y: redo, z: event.shiftKey ? redo : undo};
  const action = actions[event.key?.toLowerCase()];
  if (!action || !(event.ctrlKey || event.metaKey)) return;
  const isInBox = isTyping() || event.target.matches("dialog input");
  if (action !== save && isInBox) return;
  event.preventDefault();
  action();
}

// Loads the text from the answer to the route `start`, wires up the header, and watches the file.
export function setUpDocument(start) {
  state.text = start.text ?? start.disk.text;
  acceptFile(start.disk);
  draftText = state.text;
  emit("text");
  on("text", showHeader);
  on("text", storeUnsavedText);
  recoverUnsavedWork(start);
  byId("undo").onclick = undo;
  byId("redo").onclick = redo;
  byId("save").onclick = save;
  byId("keep-mine").onclick = () => acceptFile(conflictingFile);
  byId("take-theirs").onclick = () => loadFile(conflictingFile);
  addEventListener("keydown", handleShortcut);
  addEventListener("beforeunload", (event) => {
    const isAtRisk = state.text !== state.disk.text && state.text !== draftText;
    if (isAtRisk || isTyping()) event.preventDefault();
  });
  const followDisk = (file) => {
    if (!isSaving) handleDiskChange(file);
  };
  setInterval(coalesced(() => ask("disk").then(followDisk, showError)), POLL_MILLISECONDS);
}
