// What the window shows, and how that moves: it glides to a zoom, coasts after a drag, and flies.
//
// A view is {x, y, scale}: the position in the picture that is in the middle of the window, and the
// CSS pixels for each of the picture's. A reader who asks for reduced motion gets none of the three.

// The milliseconds in which a glide, and a coast, slow down by a factor of e.
const GLIDE_TIME = 70;
const COAST_TIME = 220;
// A drag's speed is measured over its last this many milliseconds.
const FLICK_TIME = 90;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export class View {
  x = 0;
  y = 0;
  scale = 1;
  // While the view moves by itself, a function of the time that moves it, and says whether to go on.
  #motion = null;
  // Where the present glide will end.
  #target = null;
  #drags = [];

  // `limits` returns the `bounds` of the middle, and the `smallest` and the `largest` scale.
  constructor(element, limits, onChange) {
    Object.assign(this, {element, limits, onChange});
  }

  get isMoving() {
    return this.#motion !== null;
  }

  get middle() {
    return {x: this.element.clientWidth / 2, y: this.element.clientHeight / 2};
  }

  toPicture({x, y}, view = this) {
    const {middle} = this;
    return {x: view.x + (x - middle.x) / view.scale, y: view.y + (y - middle.y) / view.scale};
  }

  toScreen({x, y}) {
    const {middle} = this;
    return {x: middle.x + (x - this.x) * this.scale, y: middle.y + (y - this.y) * this.scale};
  }

  // Returns the view that just holds some bounds.
  fitting([left, top, right, bottom]) {
    const scale = Math.min(this.element.clientWidth / (right - left), this.element.clientHeight / (bottom - top));
    return {x: (left + right) / 2, y: (top + bottom) / 2, scale: scale || 1};
  }

  jumpTo(view) {
    this.stop();
    this.#set(view);
  }

  stop() {
    this.#motion = this.#target = null;
    this.onChange();
  }

  // Moves on to the time of a new frame.
  advance(now) {
    if (this.#motion && !this.#motion(now)) this.stop();
  }

  // Follows a pointer at once. The arguments are those of a move in pan_zoom.js.
  drag(from, to, zoom) {
    this.jumpTo(this.#moved(this, from, to, zoom));
    const now = performance.now();
    this.#drags = zoom === 1 ? this.#drags.filter(({time}) => time > now - FLICK_TIME) : [];
    this.#drags.push({time: now, x: to.x - from.x, y: to.y - from.y});
  }

  // Goes on after a drag that was let go while it moved.
  coast() {
    let last = performance.now();
    const [first, ...recent] = this.#drags.filter(({time}) => time > last - FLICK_TIME);
    this.#drags = [];
    if (recent.length < 2 || last - first.time < FLICK_TIME / 2 || reducedMotion.matches) return;
    // The distance that is left to go, in CSS pixels.
    let [x, y] = ["x", "y"].map((axis) => (recent.reduce((sum, drag) => sum + drag[axis], 0) / (last - first.time)) * COAST_TIME);
    this.#start((now) => {
      const fraction = 1 - Math.exp(Math.min(0, last - now) / COAST_TIME);
      last = now;
      this.#set(this.#moved(this, {x: 0, y: 0}, {x: x * fraction, y: y * fraction}, 1));
      x -= x * fraction;
      y -= y * fraction;
      return Math.hypot(x, y) > 2;
    });
  }

  // Makes a move smoothly. Moves that come before the last has ended are added to it.
  glide(from, to, zoom) {
    const target = this.#moved(this.#target ?? this, from, to, zoom);
    if (reducedMotion.matches) return this.jumpTo(target);
    let last = performance.now();
    this.#start((now) => {
      const fraction = 1 - Math.exp(Math.min(0, last - now) / GLIDE_TIME);
      last = now;
      const pixelsLeft = Math.hypot(target.x - this.x, target.y - this.y) * target.scale;
      const isThere = pixelsLeft < 0.5 && Math.abs(Math.log(target.scale / this.scale)) < 0.002;
      this.#set(isThere ? target : between(this, target, fraction));
      return !isThere;
    });
    this.#target = target;
  }

  // Goes to a view that may be far away, drawing back on the way so that the reader sees where.
  flyTo(target) {
    if (reducedMotion.matches) return this.jumpTo(target);
    const start = {x: this.x, y: this.y, scale: this.scale};
    const distance = Math.hypot(target.x - start.x, target.y - start.y);
    const overview = Math.min(start.scale, target.scale, Math.min(this.middle.x, this.middle.y) / distance);
    // The highest point of the flight is over its middle, or is one of its ends.
    const middle = {x: (start.x + target.x) / 2, y: (start.y + target.y) / 2, scale: overview};
    const top = [start, target].find((end) => end.scale === overview) ?? middle;
    const [up, down] = [start, target].map((end) => (end === top ? 0 : 0.5 + Math.log2(end.scale / overview)));
    const duration = clamp(250 + 70 * (up + down), 300, 1500);
    const began = performance.now();
    this.#start((now) => {
      const time = clamp((now - began) / duration, 0, 1);
      const done = time * time * (3 - 2 * time) * (up + down);
      if (time === 1) this.#set(target);
      else this.#set(done < up ? between(start, top, done / up) : between(top, target, down ? (done - up) / down : 1));
      return time < 1;
    });
  }

  #start(motion) {
    this.#motion = motion;
    this.#target = null;
    this.onChange();
  }

  #set({x, y, scale}) {
    Object.assign(this, {x, y, scale});
    this.onChange();
  }

  // Returns a view after a move. One that an address has put past the limits gets no further out.
  #moved(view, from, to, zoom) {
    const held = this.toPicture(from, view);
    const {bounds: [left, top, right, bottom], smallest, largest} = this.limits(held);
    const scale = clamp(view.scale / zoom, Math.min(smallest, view.scale), Math.max(largest, view.scale));
    const {middle} = this;
    // The picture's edge can be taken a little past the middle, but not out of the window.
    const [slackX, slackY] = [middle.x, middle.y].map((half) => (0.8 * half) / scale);
    return {
      x: clamp(held.x - (to.x - middle.x) / scale, Math.min(left - slackX, view.x), Math.max(right + slackX, view.x)),
      y: clamp(held.y - (to.y - middle.y) / scale, Math.min(top - slackY, view.y), Math.max(bottom + slackY, view.y)),
      scale,
    };
  }
}

// Returns a view part of the way to another. The zoom is steady, and whatever point has the same
// place on the screen in both stays there throughout.
function between(start, end, fraction) {
  const scale = start.scale * (end.scale / start.scale) ** fraction;
  const widening = start.scale / end.scale - 1;
  const along = Math.abs(widening) < 1e-6 ? fraction : (start.scale / scale - 1) / widening;
  return {x: start.x + (end.x - start.x) * along, y: start.y + (end.y - start.y) * along, scale};
}
