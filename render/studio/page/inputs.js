// The inputs for each kind of value. Each is an element, with a function that shows a control on it.
// `send` takes the change and perhaps its gesture, and resolves to the refusal if there is one.

import {element} from "./dom.js";
import {Gesture, settled} from "./editing.js";
import {identity} from "./server.js";

// The box with words in it that the scene does not have yet, if any.
let typing = null;
const typedAs = () => `typing in ${identity.document}`;

export const isTyping = () => typing !== null;

// Resolves, once every edit is done, to the refusal of what is being typed.
export async function commitTyping() {
  const refusal = await typing?.commit();
  await settled();
  return refusal;
}

// After a reload.
export function resumeTyping(reveal) {
  const {id, words} = JSON.parse(sessionStorage.getItem(typedAs())) ?? {};
  const box = id && document.getElementById(id);
  if (!box) return;
  reveal(box);
  box.focus();
  box.value = words;
  box.dispatchEvent(new Event("input"));
}

// Only what the user typed is ever sent. It stays while it is refused, until they leave the box.
export function textBox(change, tag = "input") {
  const box = element(tag, {spellcheck: false, autocomplete: "off"});
  let shown = "";
  let gesture = null;
  const own = {commit};

  function stopTyping() {
    if (typing !== own) return;
    typing = null;
    sessionStorage.removeItem(typedAs());
  }

  async function commit(inGesture = null) {
    const words = box.value;
    const refusal = await change(words, inGesture);
    if (box.value !== words) return refusal;
    const isLeft = document.activeElement !== box;
    if (!refusal || isLeft) stopTyping();
    if (refusal ? isLeft : !inGesture) box.value = shown;
    return refusal;
  }

  box.oninput = () => {
    typing = own;
    sessionStorage.setItem(typedAs(), JSON.stringify({id: box.id, words: box.value}));
    if (tag === "textarea") commit((gesture ??= new Gesture()));
  };
  box.onblur = () => {
    gesture = null;
    if (typing === own && document.hasFocus()) commit();
  };
  box.onkeydown = (event) => {
    if (event.key === "Enter" && tag === "input" && typing === own) commit();
    if (event.key !== "Escape") return;
    stopTyping();
    box.value = shown;
  };

  function show({text, unset}) {
    shown = text ?? "";
    box.placeholder = unset ?? "";
    if (typing !== own && box.value !== shown) box.value = shown;
  }
  return {input: box, show};
}

// An input that is dragged. It is left alone while it is held.
function dragged(properties, change, valueOf) {
  const input = element("input", properties);
  let gesture = null;
  let latest;
  const show = (control) => {
    latest = control;
    if (!gesture) input.value = valueOf(control);
  };
  input.oninput = () => change(input.value, (gesture ??= new Gesture()));
  input.onchange = () => (gesture = null);
  input.onblur = () => {
    if (gesture) gesture = null;
    else show(latest);
  };
  return {input, show};
}

function menu(choose, hasOther) {
  const select = element("select");
  let listed = "";
  select.onchange = () => choose(select.value);

  function show({options, text, unset, isUnset}) {
    const names = [...new Set([unset, ...options].filter(Boolean))];
    if (names.join() !== listed) {
      listed = names.join();
      const other = element("option", {value: "", hidden: true}, hasOther ? "custom" : "");
      select.replaceChildren(other, ...names.map((name) => new Option(name)));
    }
    const chosen = isUnset ? unset : text;
    select.value = names.includes(chosen) ? chosen : "";
  }
  return {input: select, show};
}

export const INPUTS = {
  number(control, send) {
    const [min, max, step] = control.range;
    const box = textBox((yaml) => send({yaml}));
    const slide = (value, gesture) => {
      const yaml = value + (control.suffix ?? "");
      box.show({text: yaml});
      send({yaml}, gesture);
    };
    return [dragged({type: "range", min, max, step}, slide, ({value}) => value ?? min), box];
  },
  colour(control, send) {
    const pick = (value, gesture) => send({value}, gesture);
    const picker = dragged({type: "color"}, pick, ({text}) => text.slice(0, 7) || "#808080");
    return [picker, textBox((words) => send({value: words || null}))];
  },
  flag(control, send) {
    const input = element("input", {type: "checkbox", onchange: () => send({value: input.checked})});
    return [{input, show: ({value}) => (input.checked = Boolean(value))}];
  },
  menu: (control, send) => [menu((value) => send({value}), false)],
  text(control, send) {
    const change = (words, gesture) => send({value: words || null}, gesture);
    return [textBox(change, control.unset ? "input" : "textarea")];
  },
  yaml(control, send) {
    const box = textBox((yaml) => send({yaml}));
    if (!control.options.length) return [box];
    // What the menu shows already is not shown twice.
    const show = ({text, options}) => box.show({text: options.includes(text) ? "" : text, unset: "or type"});
    return [menu((value) => send({value}), true), {...box, show}];
  },
};
