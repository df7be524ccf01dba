// Small helpers for the page.

export const byId = (id) => document.getElementById(id);

// Children go in as text or elements, never as markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// The second click of a double one would land on whatever has just moved under the pointer.
export function button(text, act, properties = {}) {
  const onclick = (event) => {
    if (event.detail < 2) act(event);
  };
  return element("button", {type: "button", onclick, ...properties}, text);
}

// Like replaceChildren, but a child that stays is not touched, and so keeps the focus.
export function setChildren(parent, children) {
  for (const old of [...parent.children]) {
    if (!children.includes(old)) old.remove();
  }
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

export async function showImage(image, response) {
  const old = image.src;
  image.src = URL.createObjectURL(await response.blob());
  await image.decode().catch(() => {});
  URL.revokeObjectURL(old);
}

// Calls `move` with how far the pointer has gone, and then `drop`, with null if it was a click.
export function onDrag(target, event, {move, drop}) {
  const start = {x: event.clientX, y: event.clientY};
  const ended = new AbortController();
  let offset = null;
  const listen = (name, handle) => target.addEventListener(name, handle, {signal: ended.signal});
  listen("pointermove", (moved) => {
    const now = {x: moved.clientX - start.x, y: moved.clientY - start.y};
    if (!offset && Math.hypot(now.x, now.y) < 3) return;
    offset = now;
    move(offset);
  });
  for (const name of ["pointerup", "pointercancel"]) {
    listen(name, () => {
      ended.abort();
      drop(offset);
    });
  }
  target.setPointerCapture(event.pointerId);
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const rounded = (number, digits) => Number(number.toFixed(digits));

export const clamped = (number, low, high) => Math.max(low, Math.min(high, number));

// Runs `work` one call at a time. Calls made meanwhile collapse into one more.
export function coalesced(work) {
  let running = null;
  let again = false;
  async function drain() {
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    running ??= drain();
    return running;
  };
}

// Runs `work` once there has been no call for a while.
export function debounced(work, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}
