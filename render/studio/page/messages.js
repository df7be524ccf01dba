// What the page has to say, over the picture.

import {button, byId, element} from "./dom.js";
import {emit, state} from "./state.js";

const NOTE_MILLISECONDS = 12_000;
let fading;

export function complain(refusal) {
  const place = refusal?.place;
  const isOurs = Boolean(place && (state.disk.isCopy || place.source.endsWith(state.disk.name)));
  const source = isOurs ? "Line" : `${place?.source}, line`;
  const where = place ? `${source} ${place.line}: ` : "";
  byId("problem").hidden = !refusal;
  byId("problem").textContent = refusal ? where + (refusal.words ?? refusal.message) : "";
  emit("wrong line", isOurs ? place.line : null);
}

export function tell(notes) {
  const box = byId("notes");
  const close = button("✕", () => tell([]), {className: "small", ariaLabel: "Dismiss"});
  box.replaceChildren(element("span", {}, notes.join("\n")), close);
  box.hidden = !notes.length;
  clearTimeout(fading);
  fading = setTimeout(() => (box.hidden = true), NOTE_MILLISECONDS);
}

// `answers` has what to do for each button's words.
export function offer(question, answers) {
  const box = byId("offer");
  const buttons = Object.entries(answers).map(([words, act]) =>
    button(words, () => {
      box.hidden = true;
      act();
    }));
  box.replaceChildren(element("span", {}, question), ...buttons);
  box.hidden = false;
}
