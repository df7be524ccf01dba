// Unsaved work. It is kept twice: at once in the tab, for a reload, and soon on the server, as a
// draft, for a restart.

import {coalesced, debounced} from "./dom.js";
import {showNotes} from "./messages.js";
import {ask, identity} from "./server.js";
import {state} from "./state.js";

// The last text that the server stored as a draft.
let draftText = null;

const storageName = (documentId) => `text of ${documentId}`;

// Returns whether the page's text is in no file.
export function isUnsaved() {
  return state.text !== state.disk.text || state.disk.isMissing;
}

// Returns whether closing the tab now would lose some work.
export function isAtRisk() {
  return isUnsaved() && state.text !== draftText;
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

// Keeps the text if it is unsaved, and forgets what was kept if it is not.
export function storeUnsavedText() {
  const stored = {text: state.text, version: state.disk.version};
  if (isUnsaved()) sessionStorage.setItem(storageName(identity.document), JSON.stringify(stored));
  else sessionStorage.removeItem(storageName(identity.document));
  keepDraftSoon();
}

// Stores the draft again if the server has lost it, as it may while the browser lets this tab sleep.
export function replaceLostDraft(file) {
  if (isUnsaved() && state.text === draftText && !file.hasDraft) keepDraft();
}

// Removes and returns the {text, version} that this tab kept of a document, or null.
export function takeStoredText(documentId) {
  const stored = JSON.parse(sessionStorage.getItem(storageName(documentId)));
  sessionStorage.removeItem(storageName(documentId));
  return stored;
}

// Switches this tab to the document that the route `open` or `restore` gives, which reloads the
// page. The tab's own unsaved work is kept first.
export async function switchDocument(route, body) {
  if (state.disk) await keepDraft();
  const {disk} = await ask(route, body);
  location.hash = disk.id;
}

// Opens a draft in this tab.
export function restoreDraft(draft) {
  return switchDocument("restore", {draft: draft.id});
}

// Returns the date and time at which a draft was written, in the user's locale.
export function draftDate(draft) {
  return new Date(1000 * draft.time).toLocaleString([], {dateStyle: "medium", timeStyle: "short"});
}
