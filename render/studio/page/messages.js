// The messages beside the picture: an error, some notes, and questions with buttons.
// Each goes away as soon as it may no longer be true.

import {button, byId, element} from "./dom.js";
import {emit, on, state} from "./state.js";

const NOTE_MILLISECONDS = 12_000;
let noteTimer;
// The questions that are showing, each with the events that withdraw it, by their elements.
const offers = new Map();
const watchedEvents = new Set();

// Returns text with a capital first letter on each line. The server's messages have none.
export function capitalised(text) {
  return text.replace(/^[a-z](?![\w-]*[./_]\w)/gm, (letter) => letter.toUpperCase());
}

// Makes the button that closes a message.
export function dismissButton(action) {
  return button("✕", action, {className: "small dismiss", ariaLabel: "Dismiss"});
}

// Shows an error, with its line if it has one, until another takes its place. null clears it.
export function showError(refusal) {
  const place = refusal?.place;
  const fileName = place?.source.split(/[/\\]/).at(-1);
  const isInThisFile = Boolean(place && (state.disk.isCopy || fileName === state.disk.name));
  let where = "";
  if (isInThisFile) where = `Line ${place.line}: `;
  else if (place) where = `${fileName}, line ${place.line}: `;
  byId("problem").hidden = !refusal;
  byId("problem").textContent = refusal ? capitalised(where + (refusal.fullMessage ?? refusal.message)) : "";
  emit("error line", isInThisFile ? place.line : null);
}

// Shows a list of sentences for a few seconds, or until the scene changes. An empty list clears them.
export function showNotes(notes) {
  const box = byId("notes");
  box.replaceChildren(element("span", {}, capitalised(notes.join("\n"))), dismissButton(() => showNotes([])));
  box.hidden = !notes.length;
  clearTimeout(noteTimer);
  noteTimer = setTimeout(() => (box.hidden = true), NOTE_MILLISECONDS);
}

on("text", () => showNotes([]));

function withdraw(offer) {
  offers.delete(offer);
  offer.remove();
  byId("offer").hidden = !offers.size;
}

function withdrawAtEvent(name) {
  if (watchedEvents.has(name)) return;
  watchedEvents.add(name);
  on(name, () => {
    for (const [offer, until] of offers) {
      if (until.includes(name)) withdraw(offer);
    }
  });
}

// Shows a question, below any others. `answers` maps each button's label to what it does. The
// question stays until it is answered or dismissed, or until one of the events in `until`.
export function showOffer(question, answers, {until = []} = {}) {
  for (const old of offers.keys()) {
    if (old.firstChild.textContent === question) withdraw(old);
  }
  const buttons = Object.entries(answers).map(([label, action]) =>
    button(label, () => {
      withdraw(offer);
      action();
    }));
  const offer = element("div", {}, element("span", {}, question), dismissButton(() => withdraw(offer)),
    element("div", {className: "answers"}, ...buttons));
  offers.set(offer, until);
  until.forEach(withdrawAtEvent);
  byId("offer").append(offer);
  byId("offer").hidden = false;
}
