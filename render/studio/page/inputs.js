// The inputs for each type of control: boxes, sliders, menus and so on.
//
// Each is {input, show}: an element, and a function that shows a control's value on it. They report
// a change through a function that also takes its gesture, if any, and resolves to any refusal.

import {element, isComposing} from "./dom.js";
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

// Puts back the words that were being typed before a reload. `reveal` takes the id of their box, and
// resolves to that box once it is in view.
export async function resumeTyping(reveal) {
  const {id, words} = JSON.parse(sessionStorage.getItem(storageName())) ?? {};
  const box = id && (await reveal(id));
  if (!box) return;
  box.focus();
  box.value = words;
  box.dispatchEvent(new Event("input"));
}

// Makes a box for text. An "input" calls `change` on Enter or when it is left, and a "textarea" calls
// it as the user types. Only what the user typed is ever sent. Words that are refused stay in an
// input until the user leaves it, and in a textarea until they are mended or Escape is pressed.
export function textBox(change, tag = "input") {
  const box = element(tag, {spellcheck: false, autocomplete: "off"});
  // The value that the scene has.
  let sceneText = "";
  let gesture = null;
  let keepsRefusedWords = false;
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
    keepsRefusedWords = Boolean(refusal) && tag === "textarea";
    const hasLeftBox = document.activeElement !== box;
    if (refusal && !hasLeftBox) return refusal;
    stopTyping();
    // In a gesture the controls are not refreshed, so `sceneText` is older than what was typed.
    if (!keepsRefusedWords && (refusal || !inGesture)) box.value = sceneText;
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
    if (isComposing(event)) return;
    if (event.key === "Enter" && tag === "input" && hasPendingWords()) commit();
    if (event.key !== "Escape") return;
    stopTyping();
    keepsRefusedWords = false;
    box.value = sceneText;
  };

  function show({text, unset}) {
    sceneText = text ?? "";
    box.placeholder = unset ?? "";
    if (!hasPendingWords() && !keepsRefusedWords && box.value !== sceneText) box.value = sceneText;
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

// The words that a menu shows for the values that would read oddly.
const OPTION_WORDS = {true: "on", false: "off"};

// Makes a menu of a control's options. With `allowsCustom`, its last option stands for any other
// value, and is chosen as "".
function menu(choose, allowsCustom) {
  const select = element("select");
  let shownNames = "";
  select.onchange = () => choose(select.value);

  function show({options, text, unset, isUnset}) {
    const names = [...new Set([unset, ...options].filter(Boolean))];
    if (names.join() !== shownNames) {
      shownNames = names.join();
      const other = element("option", {value: "", hidden: !allowsCustom}, allowsCustom ? "your own…" : "");
      select.replaceChildren(...names.map((name) => new Option(OPTION_WORDS[name] ?? name, name)), other);
    }
    const chosen = isUnset ? unset : text;
    select.value = names.includes(chosen) ? chosen : "";
  }
  return {input: select, show};
}

// Makes a menu, and a box for one line of YAML that shows only for a value which the menu lacks.
function menuWithBox(send) {
  const box = textBox((yaml) => send({yaml}));
  // Whether the user has asked for the box.
  let wantsBox = false;
  const choices = menu((value) => {
    wantsBox = !value;
    box.input.hidden = !wantsBox;
    if (value) send({value});
    else box.input.select();
  }, true);

  function showMenu(control) {
    choices.show(control);
    if (wantsBox) choices.input.value = "";
    box.input.hidden = choices.input.value !== "";
  }
  return [{...choices, show: showMenu}, box];
}

// Makes a slider and a box for a number.
function sliderWithBox({range: [min, max, step], suffix = "", isLogarithmic}, send) {
  const box = textBox((yaml) => send({yaml}));
  const slide = (position, gesture) => {
    const yaml = (isLogarithmic ? Number((10 ** position).toPrecision(3)) : position) + suffix;
    box.show({text: yaml});
    send({yaml}, gesture);
  };
  const positionOf = (value) => (isLogarithmic ? Math.log10(value) : value);
  const limits = {min: positionOf(min), max: positionOf(max), step: isLogarithmic ? 0.005 : step};
  const slider = draggedInput({type: "range", ...limits}, slide, ({value}) => positionOf(value ?? min));

  // The slider grows to take in a value that was typed beyond its ends.
  function show(control) {
    const position = positionOf(control.value ?? min);
    if (Number.isFinite(position)) {
      slider.input.min = Math.min(slider.input.min, position);
      slider.input.max = Math.max(slider.input.max, position);
    }
    slider.show(control);
  }
  return [{...slider, show}, box];
}

// For each type of control, a function that returns its inputs. It is given the control, and `send`,
// which takes an edit without its path.
export const INPUTS = {
  number: sliderWithBox,
  colour(control, send) {
    const pick = (value, gesture) => send({value}, gesture);
    // The picker takes no alpha, and needs some colour even when the setting has none.
    const picker = draggedInput({type: "color"}, pick, ({text}) => text.slice(0, 7) || "#808080");
    return [picker, textBox((words) => send({value: words || null}))];
  },
  flag(control, send) {
    const input = element("input", {type: "checkbox", className: "switch", onchange: () => send({value: input.checked})});
    return [{input, show: ({value}) => (input.checked = Boolean(value))}];
  },
  menu(control, send) {
    return [menu((value) => send({value}), false)];
  },
  text(control, send) {
    const change = (words, gesture) => send({value: words || null}, gesture);
    return [textBox(change, control.unset ? "input" : "textarea")];
  },
  words(control, send) {
    return [textBox((words, gesture) => send({words}, gesture), "textarea")];
  },
  yaml(control, send) {
    return control.options.length ? menuWithBox(send) : [textBox((yaml) => send({yaml}))];
  },
};
