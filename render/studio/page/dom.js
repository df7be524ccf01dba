// General helpers for elements, keys, dragging, numbers and timing. None of them knows about scenes.

// Returns the element that has an id.
export const byId = (id) => document.getElementById(id);

// Makes an element. Its children are text or elements, never markup, and falsy ones are left out.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// Makes an SVG element.
export function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Makes a button. It ignores the second click of a double click, which would otherwise land on
// whatever the first has just moved under the pointer.
export function button(content, action, properties = {}) {
  const onclick = (event) => {
    if (event.detail < 2) action(event);
  };
  return element("button", {type: "button", onclick, ...properties}, content);
}

// Sets an element's children. Unlike replaceChildren, it does not touch a child that stays, so that
// child keeps the keyboard's focus.
export function setChildren(parent, children) {
  for (const old of [...parent.children]) {
    if (!children.includes(old)) old.remove();
  }
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

// Shows a response's body in an img element, and frees the picture that was there.
export async function showImage(image, response) {
  const old = image.src;
  image.src = URL.createObjectURL(await response.blob());
  await image.decode().catch(() => {});
  URL.revokeObjectURL(old);
}

// Returns whether a key is pressed for an input method, as in typing Japanese. Safari ends the
// composition before it sends the last key, and then only the key's code shows this.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

// Returns the key of a shortcut, in lower case. On a keyboard for another script than Latin, that
// is the letter which a US keyboard has in the same place.
export function shortcutKey({key = "", code = "", altKey}) {
  const isOtherScript = /^[\p{L}\p{M}]+$/u.test(key) && !/\p{Script=Latin}/u.test(key);
  return (isOtherScript && !altKey ? code.replace("Key", "") : key).toLowerCase();
}

// A press that moves fewer pixels than this is a click.
const DRAG_THRESHOLD = 3;

// Follows the drag that a pointerdown event starts, unless that is of another button than the main
// one. `move` is given the offset {x, y} in pixels each time that it changes. At the end `drop` is
// given the last offset, or null if it was only a click, and whether the browser cancelled the drag.
export function followDrag(target, event, {move, drop}) {
  if (event.button !== 0) return;
  const start = {x: event.clientX, y: event.clientY};
  const ended = new AbortController();
  let offset = null;
  // A second finger is ignored.
  const listen = (name, listener) =>
    target.addEventListener(name, (later) => later.pointerId === event.pointerId && listener(later), {signal: ended.signal});
  listen("pointermove", (moved) => {
    const latest = {x: moved.clientX - start.x, y: moved.clientY - start.y};
    if (!offset && Math.hypot(latest.x, latest.y) < DRAG_THRESHOLD) return;
    offset = latest;
    move(offset);
  });
  for (const name of ["pointerup", "pointercancel"]) {
    listen(name, () => {
      ended.abort();
      drop(offset, name === "pointercancel");
    });
  }
  target.setPointerCapture(event.pointerId);
}

// Resolves after a delay.
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Rounds a number to some decimal places.
export const round = (number, digits) => Number(number.toFixed(digits));

// Limits a number to a range.
export const clamp = (number, low, high) => Math.max(low, Math.min(high, number));

// Wraps an async function so that it runs one call at a time. All the calls that are made while it
// runs collapse into one more. The wrapper resolves when there is nothing left to run.
export function coalesced(work) {
  let running = null;
  let isWanted = false;
  async function drain() {
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    isWanted = true;
    running ??= drain();
    return running;
  };
}

// Wraps a function so that it runs only once there has been no call for some time.
export function debounced(work, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}
