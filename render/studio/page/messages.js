// The messages that appear over the picture: an error, some notes, and a question with buttons.

import {button, byId, element} from "./dom.js";
import {emit, state} from "./state.js";

const NOTE_MILLISECONDS = 12_000;
let noteTimer;

// Shows an error, with its line if it has one, until another takes its place. null clears it.
export function showError(refusal) {
  const place = refusal?.place;
  const isInThisFile = Boolean(place && (state.disk.isCopy || place.source.endsWith(state.disk.name)));
  let where = "";
  if (isInThisFile) where = `Line ${place.line}: `;
  else if (place) where = `${place.source}, line ${place.line}: `;
  byId("problem").hidden = !refusal;
  byId("problem").textContent = refusal ? where + (refusal.fullMessage ?? refusal.message) : "";
  emit("error line", isInThisFile ? place.line : null);
}

// Shows a list of sentences for a few seconds. An empty list clears them.
export function showNotes(notes) {
  const box = byId("notes");
  const close = button("✕", () => showNotes([]), {className: "small", ariaLabel: "Dismiss"});
  box.replaceChildren(element("span", {}, notes.join("\n")), close);
  box.hidden = !notes.length;
  clearTimeout(noteTimer);
  noteTimer = setTimeout(() => (box.hidden = true), NOTE_MILLISECONDS);
}

// Shows a question until it is answered. `answers` maps each button's label to what it does.
export function showOffer(question, answers) {
  const box = byId("offer");
  const buttons = Object.entries(answers).map(([label, action]) =>
    button(label, () => {
      box.hidden = true;
      action();
    }));
  box.replaceChildren(element("span", {}, question), ...buttons);
  box.hidden = false;
}
