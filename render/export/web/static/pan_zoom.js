// Panning and zooming, for both the studio and the format html: the gestures of a mouse, fingers
// and the keyboard, and the geometry that says which point of a board is under them.
//
// A point of the screen is {x, y}, in CSS pixels. A point of the page is {x, y}, in fractions of
// the picture from its top left corner. A point of a board's plane is [x, y], in cells.
// A camera is as `describe_camera` in engine/inspection.py gives it. `aspect` is the page's height
// over its width.

// Geometry

// Returns the index of the topmost camera whose panel holds a point of the page, or -1.
export function panelAt(cameras, {x, y}) {
  const isInside = ({box: [left, top, width, height]}) => x >= left && x <= left + width && y >= top && y <= top + height;
  return cameras.findLastIndex(isInside);
}

// Returns a camera that is given a span, which its lens then has too.
export function withSpan(camera, span) {
  return {...camera, span, cell: (camera.cell * camera.span) / span, lens: camera.lens && {...camera.lens, span}};
}

// Rotates a vector counter-clockwise.
export function turned([x, y], turns) {
  const angle = 2 * Math.PI * turns;
  return [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
}

// Moves a vector along its ray, to the Chebyshev distance that `move` gives for its present one.
function alongRay(vector, move) {
  const distance = Math.max(...vector.map(Math.abs));
  return vector.map((cells) => (distance ? (cells * move(distance)) / distance : 0));
}

// These three are `gain`, `to_board` and `from_board` of the class Lens, in draw/lens.py.
export const lensGain = ({core, span}) => span / 2 / Math.log1p(span / 2 / core);
const throughLens = (lens, drawn) => alongRay(drawn, (far) => Math.min(1e15, lens.core * Math.expm1(far / lensGain(lens))));
const drawnByLens = (lens, vector) => alongRay(vector, (far) => lensGain(lens) * Math.log1p(far / lens.core));

// Returns the vector on the board from a camera's centre to a point of the page.
export function offsetFromCenter(camera, {x, y}, aspect) {
  const across = (x - camera.anchor[0]) / camera.cell;
  const up = ((camera.anchor[1] - y) * aspect) / camera.cell;
  const drawn = turned([across, up], -camera.turns);
  return camera.lens ? throughLens(camera.lens, drawn) : drawn;
}

// Returns the point of the plane that a camera shows at a point of the page.
export function pageToPlane(camera, point, aspect) {
  return offsetFromCenter(camera, point, aspect).map((cells, axis) => cells + camera.center[axis]);
}

// Returns the point of the page at which a camera shows a point of the plane.
export function planeToPage(camera, point, aspect) {
  const offset = point.map((cells, axis) => cells - camera.center[axis]);
  const [across, up] = turned(camera.lens ? drawnByLens(camera.lens, offset) : offset, camera.turns);
  return {x: camera.anchor[0] + across * camera.cell, y: camera.anchor[1] - (up * camera.cell) / aspect};
}

// Gestures

// A tap may wobble by this many pixels, and must not pan.
const WOBBLE = 4;
// How the keyboard pans, in pixels, and zooms.
const KEYBOARD_MOVES = {
  ArrowLeft: {x: -40},
  ArrowRight: {x: 40},
  ArrowUp: {y: -40},
  ArrowDown: {y: 40},
  "+": {zoom: 0.8},
  "=": {zoom: 0.8},
  "-": {zoom: 1.25},
};

const pointOf = (event) => ({x: event.clientX, y: event.clientY});

// Turns the events of an element into calls of `handlers`, all with points of the screen.
//
//   move({from, to, zoom, origin, by})  What was under `from` should come to be under `to`, with the
//                       span multiplied by `zoom`, so a value over 1 shows more. `origin` is where
//                       the gesture began. `by` is "drag", "wheel" or "key".
//   point(point, by)    The user points here, or nowhere for null. `by` is "pointer" or "key".
//   reset()             The user asks for the original view.
//   middle()            Returns the point that the keyboard acts on, or null if there is none yet.
//   press(point)        Optional. The first pointer has gone down.
//   release(point, hasMoved)  Optional. The last pointer has come up.
export function listenForGestures(element, handlers) {
  listenToPointers(element, handlers);
  element.addEventListener("wheel", (event) => handleWheel(event, handlers), {passive: false});
  element.addEventListener("keydown", (event) => event.target === element && handleKey(event, handlers));
}

// A mouse or one finger pans, and two fingers also pinch to zoom.
function listenToPointers(element, {move, point, press, release}) {
  // Where each pointer that is down was last seen, by its id.
  const pressed = new Map();
  let origin = null;
  let hasMoved = false;

  // Returns the midpoint of the first two pointers, and the distance between them, which is 0 for one.
  function pinch() {
    const [a, b = a] = pressed.values();
    return {x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, distance: Math.hypot(a.x - b.x, a.y - b.y)};
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (!pressed.size) {
      origin = pointOf(event);
      hasMoved = false;
      press?.(origin);
    }
    pressed.set(event.pointerId, pointOf(event));
    element.setPointerCapture(event.pointerId);
    point(pointOf(event), "pointer");
  });
  element.addEventListener("pointermove", (event) => {
    const here = pointOf(event);
    const last = pressed.get(event.pointerId);
    if (!last) return point(here, "pointer");
    if (!hasMoved && Math.hypot(here.x - last.x, here.y - last.y) < WOBBLE) return;
    hasMoved = true;
    const from = pinch();
    pressed.set(event.pointerId, here);
    const to = pinch();
    move({from, to, zoom: from.distance && to.distance ? from.distance / to.distance : 1, origin, by: "drag"});
  });
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => {
      if (pressed.delete(event.pointerId) && !pressed.size) release?.(pointOf(event), hasMoved);
    });
  }
  element.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(null, "pointer"));
}

function handleWheel(event, {move}) {
  event.preventDefault();
  // Some browsers count a wheel's movement in lines. A pinch on a trackpad comes as a small
  // movement with the control key.
  const factor = (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 6 : 1);
  const pixels = Math.max(-200, Math.min(200, event.deltaY * factor));
  const here = pointOf(event);
  move({from: here, to: here, zoom: Math.exp(pixels / 600), origin: here, by: "wheel"});
}

// Pans, zooms or resets, and then points at the middle. With Shift, an arrow goes five times as far.
export function handleKey(event, {move, point, reset, middle}) {
  const here = middle();
  if (event.ctrlKey || event.metaKey || event.altKey || !here) return;
  if (Object.hasOwn(KEYBOARD_MOVES, event.key)) {
    const {x = 0, y = 0, zoom = 1} = KEYBOARD_MOVES[event.key];
    const stride = event.shiftKey ? 5 : 1;
    move({from: {x: here.x + stride * x, y: here.y + stride * y}, to: here, zoom, origin: here, by: "key"});
  } else if (event.key === "0") {
    reset();
  } else {
    return;
  }
  event.preventDefault();
  point(here, "key");
}
