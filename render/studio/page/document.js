// The scene's file: saving it, noticing that it has changed on disk, and recovering unsaved work.

import {byId, coalesced, shortcutKey} from "./dom.js";
import {draftDate, isAtRisk, isUnsaved, replaceLostDraft, restoreDraft, storeUnsavedText, takeStoredText} from "./drafts.js";
import {canRedo, canUndo, redo, refresh, setText, undo} from "./edits.js";
import {commitTyping, isTyping} from "./inputs.js";
import {showError, showNotes, showOffer} from "./messages.js";
import {ask, identity} from "./server.js";
import {emit, on, state} from "./state.js";

const POLL_MILLISECONDS = 600;
// The document that the address named. A duplicated tab may be given another, with the same text.
const requestedDocument = identity.document;

// The file as it is on disk, while the user has yet to choose between that and their own text.
let conflictingFile = null;
let isSaving = false;

function savedState() {
  if (state.disk.isMissing) return "not saved";
  if (isUnsaved()) return "edited";
  return state.disk.isCopy ? "" : "saved";
}

function showHeader() {
  const {disk} = state;
  document.title = disk.name;
  byId("name").textContent = disk.name;
  byId("saved").textContent = savedState();
  byId("missing").hidden = !disk.isMissing;
  byId("undo").disabled = !canUndo();
  byId("redo").disabled = !canRedo();
}

// Makes this the version of the file that the text is compared with, and that a save replaces.
function acceptFile(file) {
  state.disk = file;
  conflictingFile = null;
  byId("conflict").hidden = true;
  showHeader();
  storeUnsavedText();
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
  if (file.id !== state.disk.id || file.revision <= (conflictingFile ?? state.disk).revision) return;
  if (file.version === state.disk.version) {
    // The text is the same, so a file that it names has changed. The picture must be drawn again.
    acceptFile(file);
    state.validText = null;
  } else if (!isUnsaved() || state.text === file.text) {
    acceptFile(file);
    setText(file.text);
  } else {
    showConflict(file);
  }
  refresh();
}

// Makes the address name the document, without the reload that a change of document usually causes.
function showDocumentInAddress(id) {
  identity.document = id;
  history.replaceState(null, "", `#${id}`);
}

// Saves the text to its file, or with `copy` to a new file, which this tab then goes on editing.
async function saveText({copy}) {
  isSaving = true;
  try {
    if (await commitTyping()) return showNotes(["Not saved, since the value that you typed was refused."]);
    const answer = await ask("save", {text: state.text, version: state.disk.version, copy});
    if (!answer.saved) return showConflict(answer.disk);
    takeStoredText(identity.document);
    showDocumentInAddress(answer.disk.id);
    acceptFile(answer.disk);
    showNotes([]);
    emit("saved");
  } catch (refusal) {
    showNotes([`Not saved: ${refusal.fullMessage}`]);
  } finally {
    isSaving = false;
  }
}

// A second press while the first is on its way waits for it, so that it has the file's new version.
const save = coalesced(() => saveText({copy: false}));

// Brings back this tab's unsaved text. If it has none, offers any earlier draft of the same scene.
function recoverUnsavedWork(start) {
  const unsaved = takeStoredText(requestedDocument || start.disk.id) ?? start.draft;
  const earlier = start.drafts.find((draft) => draft.origin === start.disk.origin && !draft.isOpen);
  if (unsaved && unsaved.text !== state.text) {
    if (unsaved.version !== start.disk.version && !start.disk.isCopy) {
      state.disk = {...start.disk, version: unsaved.version};
      showConflict(start.disk);
    }
    setText(unsaved.text);
    // Once the user has edited again, Discard would throw away more than it says.
    const answers = {"Keep them": () => {}, "Discard": () => loadFile(conflictingFile ?? state.disk)};
    showOffer("Your unsaved changes are back.", answers, {until: ["text", "saved"]});
  } else if (earlier) {
    const showRefusal = (refusal) => showNotes([refusal.fullMessage]);
    showOffer(`There is unsaved work on this scene, from ${draftDate(earlier)}.`, {
      "Restore": () => restoreDraft(earlier).catch(showRefusal),
      "Discard": () => ask("drafts", {discard: earlier.id}).catch(showRefusal),
    }, {until: ["edited", "saved"]});
  }
}

// Handles Ctrl+S, Ctrl+Z and Ctrl+Y. A box that is being typed in keeps its own undo and redo.
function handleShortcut(event) {
  const actions = {s: save, y: redo, z: event.shiftKey ? redo : undo};
  const action = actions[shortcutKey(event)];
  if (!action || !(event.ctrlKey || event.metaKey)) return;
  // Undo is kept from changing a scene that is out of sight, behind the dialog or the gallery.
  const isElsewhere = isTyping() || byId("export").open || byId("studio").hidden;
  if (action !== save && isElsewhere) return;
  event.preventDefault();
  action();
}

// Loads the text from the answer to the route `start`, wires up the header, and watches the file.
export function setUpDocument(start) {
  state.text = start.text ?? start.disk.text;
  state.disk = start.disk;
  emit("text");
  recoverUnsavedWork(start);
  showHeader();
  // What --set changed can be had again from the command, so it needs no draft.
  const isOwnWork = () => isUnsaved() && state.text !== start.text;
  if (isOwnWork()) storeUnsavedText();
  on("text", showHeader);
  on("text", storeUnsavedText);
  byId("undo").onclick = undo;
  byId("redo").onclick = redo;
  byId("save").onclick = save;
  byId("keep-mine").onclick = () => acceptFile(conflictingFile);
  byId("save-copy").onclick = () => saveText({copy: true});
  byId("take-theirs").onclick = () => loadFile(conflictingFile);
  addEventListener("keydown", handleShortcut);
  addEventListener("beforeunload", (event) => {
    if ((isOwnWork() && isAtRisk()) || isTyping()) event.preventDefault();
  });
  const followDisk = (file) => {
    if (isSaving) return;
    handleDiskChange(file);
    replaceLostDraft(file);
  };
  setInterval(coalesced(() => ask("disk").then(followDisk, showError)), POLL_MILLISECONDS);
}
