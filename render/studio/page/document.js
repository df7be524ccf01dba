// The file: saving it, noticing that it changed on disk, and keeping what is not yet saved.

import {byId, coalesced, debounced} from "./dom.js";
import {canRedo, canUndo, redo, refresh, setText, undo} from "./editing.js";
import {commitTyping, isTyping} from "./inputs.js";
import {complain, offer, tell} from "./messages.js";
import {ask, identity} from "./server.js";
import {emit, on, state} from "./state.js";

// The file as it is on disk, while the user has not yet chosen between that and their own.
let theirs = null;
let isSaving = false;
let keptText = null;

function showHeader() {
  const {text, disk} = state;
  document.title = disk.name;
  byId("name").textContent = disk.name;
  const whenUnchanged = disk.isCopy ? "" : "saved";
  byId("saved").textContent = text === disk.text ? whenUnchanged : "edited";
  byId("undo").disabled = !canUndo();
  byId("redo").disabled = !canRedo();
}

function adopt(file) {
  state.disk = file;
  theirs = null;
  byId("conflict").hidden = true;
  showHeader();
}

function showConflict(file) {
  theirs = file;
  byId("conflict").hidden = false;
}

function notice(file) {
  if (file.revision <= (theirs ?? state.disk).revision) return;
  if (file.version === state.disk.version) {
    adopt(file);
    state.validText = null; // something that the scene reads has changed
  } else if (state.text === state.disk.text || state.text === file.text) {
    adopt(file);
    setText(file.text);
  } else {
    showConflict(file);
  }
  refresh();
}

async function save() {
  isSaving = true;
  try {
    if (await commitTyping()) return tell(["Not saved, since the value that you typed was refused."]);
    const answer = await ask("save", {text: state.text, version: state.disk.version});
    if (answer.saved) adopt(answer.disk);
    else showConflict(answer.disk);
    remember();
  } catch (refusal) {
    complain(refusal);
  } finally {
    isSaving = false;
  }
}

// The tab's own copy is written at once, for a reload. The server's is for a restart.
const rememberedAs = () => `text of ${identity.document}`;

function remember() {
  const {text, disk} = state;
  if (text === disk.text) sessionStorage.removeItem(rememberedAs());
  else sessionStorage.setItem(rememberedAs(), JSON.stringify({text, version: disk.version}));
  keepSoon();
}

export const keepDraft = coalesced(async () => {
  const {text, disk} = state;
  try {
    await ask("draft", {text, version: disk.version});
    keptText = text;
  } catch (refusal) {
    tell([`Unsaved work cannot be kept: ${refusal.words}`]);
  }
});

const keepSoon = debounced(keepDraft, 400);

export function openDocument(id) {
  location.hash = id;
}

export const whenWas = (draft) => new Date(1000 * draft.time).toLocaleString([], {dateStyle: "medium", timeStyle: "short"});

export async function restore(draft) {
  if (state.disk) await keepDraft();
  openDocument((await ask("restore", {draft: draft.id})).disk.id);
}

function takeUp(start) {
  const own = JSON.parse(sessionStorage.getItem(rememberedAs())) ?? start.draft;
  const earlier = start.drafts.find((draft) => draft.origin === start.disk.origin);
  if (own && own.text !== state.text) {
    if (own.version !== start.disk.version && !start.disk.isCopy) {
      state.disk = {...start.disk, version: own.version};
      showConflict(start.disk);
    }
    setText(own.text);
    offer("Your unsaved changes are back.", {"Keep them": () => {}, "Discard": () => takeTheirs(start.disk)});
  } else if (earlier) {
    offer(`There is unsaved work on this scene, from ${whenWas(earlier)}.`, {
      "Restore": () => restore(earlier).catch(complain),
      "Discard": () => ask("drafts", {discard: earlier.id}),
    });
  }
}

function takeTheirs(file) {
  adopt(file);
  setText(file.text);
  refresh();
}

function onShortcut(event) {
  const actions = {s: save, y: redo, z: event.shiftKey ? redo : undo};
  const action = actions[event.key?.toLowerCase()];
  if (!action || !(event.ctrlKey || event.metaKey)) return;
  const isTheBoxsOwn = isTyping() || event.target.matches("dialog input");
  if (action !== save && isTheBoxsOwn) return;
  event.preventDefault();
  action();
}

export function setUpDocument(start) {
  state.text = start.text ?? start.disk.text;
  adopt(start.disk);
  keptText = state.text;
  emit("text");
  on("text", showHeader);
  on("text", remember);
  takeUp(start);
  byId("undo").onclick = undo;
  byId("redo").onclick = redo;
  byId("save").onclick = save;
  byId("keep-mine").onclick = () => adopt(theirs);
  byId("take-theirs").onclick = () => takeTheirs(theirs);
  addEventListener("keydown", onShortcut);
  addEventListener("beforeunload", (event) => {
    const isAtRisk = state.text !== state.disk.text && state.text !== keptText;
    if (isAtRisk || isTyping()) event.preventDefault();
  });
  const poll = coalesced(() => ask("disk").then((file) => isSaving || notice(file), complain));
  setInterval(poll, 600);
}
