// The inputs for each type of control: boxes, sliders, menus and so on.
//
// Each is {input, show}: an element, and a function that shows a control's value on it. They report
// a change through a function that also takes its gesture, if any, and resolves to any refusal.

import {element} from "./dom.js";
import {Gesture, settled} from "./edits.js";
import {identity} from "./server.js";

// The `commit` function of the box that has words which the scene does not have yet, or null.
let pendingCommit = null;
// Those words are also kept in the tab's storage, so that they survive a reload.
const storageName = () => `typing in ${identity.document}`;

// Returns whether a box has words in it that the scene does not have yet.
export const isTyping = () => pendingCommit !== null;

// Sends whatever is being typed. Once every edit is done, resolves to its refusal, if it had one.
export async function commitTyping() {
  const refusal = await pendingCommit?.();
  await settled();
  return refusal;
}

// Puts back the words that were being typed before a reload. `reveal` brings their box into view.
export function resumeTyping(reveal) {
  const {id, words} = JSON.parse(sessionStorage.getItem(storageName())) ?? {};
  const box = id && document.getElementById(id);
  if (!box) return;
  reveal(box);
  box.focus();
  box.value = words;
  box.dispatchEvent(new Event("input"));
}

// Makes a box for text. An "input" calls `change` on Enter or when it is left, and a "textarea" calls
// it as the user types. Only what the user typed is ever sent. Words that are refused stay in the
// box until the user leaves it.
export function textBox(change, tag = "input") {
  const box = element(tag, {spellcheck: false, autocomplete: "off"});
  // The value that the scene has.
  let sceneText = "";
  let gesture = null;
  const hasPendingWords = () => pendingCommit === commit;

  function stopTyping() {
    if (!hasPendingWords()) return;
    pendingCommit = null;
    sessionStorage.removeItem(storageName());
  }

  async function commit(inGesture = null) {
    const words = box.value;
    const refusal = await change(words, inGesture);
    if (box.value !== words) return refusal;
    const hasLeftBox = document.activeElement !== box;
    if (refusal && !hasLeftBox) return refusal;
    stopTyping();
    // In a gesture the controls are not refreshed, so `sceneText` is older than what was typed.
    if (refusal || !inGesture) box.value = sceneText;
    return refusal;
  }

  box.oninput = () => {
    pendingCommit = commit;
    sessionStorage.setItem(storageName(), JSON.stringify({id: box.id, words: box.value}));
    if (tag !== "textarea") return;
    gesture ??= new Gesture();
    commit(gesture);
  };
  box.onblur = () => {
    gesture = null;
    // Switching to another window does not count as leaving the box.
    if (hasPendingWords() && document.hasFocus()) commit();
  };
  box.onkeydown = (event) => {
    if (event.key === "Enter" && tag === "input" && hasPendingWords()) commit();
    if (event.key !== "Escape") return;
    stopTyping();
    box.value = sceneText;
  };

  function show({text, unset}) {
    sceneText = text ?? "";
    box.placeholder = unset ?? "";
    if (!hasPendingWords() && box.value !== sceneText) box.value = sceneText;
  }
  return {input: box, show};
}

// Makes a slider or a colour picker. Each drag is one gesture, during which `show` leaves it alone.
// `valueOf` turns a control into the element's value.
function draggedInput(properties, change, valueOf) {
  const input = element("input", properties);
  let gesture = null;
  let latestControl;
  const show = (control) => {
    latestControl = control;
    if (!gesture) input.value = valueOf(control);
  };
  input.oninput = () => {
    gesture ??= new Gesture();
    change(input.value, gesture);
  };
  input.onchange = () => (gesture = null);
  input.onblur = () => {
    if (gesture) gesture = null;
    else show(latestControl);
  };
  return {input, show};
}

// Makes a menu of a control's options. With `allowsCustom`, any other value shows as "custom".
function menu(choose, allowsCustom) {
  const select = element("select");
  let shownNames = "";
  select.onchange = () => choose(select.value);

  function show({options, text, unset, isUnset}) {
    const names = [...new Set([unset, ...options].filter(Boolean))];
    if (names.join() !== shownNames) {
      shownNames = names.join();
      const other = element("option", {value: "", hidden: true}, allowsCustom ? "custom" : "");
      select.replaceChildren(other, ...names.map((name) => new Option(name)));
    }
    const chosen = isUnset ? unset : text;
    select.value = names.includes(chosen) ? chosen : "";
  }
  return {input: select, show};
}

// For each type of control, a function that returns its inputs. It is given the control, and `send`,
// which takes an edit without its path.
export const INPUTS = {
  number(control, send) {
    const [min, max, step] = control.range;
    const box = textBox((yaml) => send({yaml}));
    const slide = (value, gesture) => {
      const yaml = value + (control.suffix ?? "");
      box.show({text: yaml});
      send({yaml}, gesture);
    };
    return [draggedInput({type: "range", min, max, step}, slide, ({value}) => value ?? min), box];
  },
  colour(control, send) {
    const pick = (value, gesture) => send({value}, gesture);
    // The picker takes no alpha, and needs some colour even when the setting has none.
    const picker = draggedInput({type: "color"}, pick, ({text}) => text.slice(0, 7) || "#808080");
    return [picker, textBox((words) => send({value: words || null}))];
  },
  flag(control, send) {
    const input = element("input", {type: "checkbox", onchange: () => send({value: input.checked})});
    return [{input, show: ({value}) => (input.checked = Boolean(value))}];
  },
  menu(control, send) {
    return [menu((value) => send({value}), false)];
  },
  text(control, send) {
    const change = (words, gesture) => send({value: words || null}, gesture);
    return [textBox(change, control.unset ? "input" : "textarea")];
  },
  yaml(control, send) {
    const box = textBox((yaml) => send({yaml}));
    if (!control.options.length) return [box];
    // A value that the menu shows is not repeated in the box.
    const show = ({text, options}) => box.show({text: options.includes(text) ? "" : text, unset: "or type"});
    return [menu((value) => send({value}), true), {...box, show}];
  },
};
