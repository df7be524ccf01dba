// Paints the window: the stored picture, and over it any exact squares.

import {storedTiles} from "./stored_picture.js";
import {TileLayer} from "./tile_layer.js";
import {clamp} from "./view.js";

// Exact squares fade in while the zoom grows by this many doublings.
const FADE = 0.4;

export class MapCanvas {
  constructor(canvas, picture, poster, panels, onLoad) {
    this.context = canvas.getContext("2d", {alpha: false});
    this.background = getComputedStyle(document.body).backgroundColor;
    this.panels = panels;
    this.stored = new TileLayer(storedTiles(picture, poster), onLoad);
    for (const panel of panels) panel.addExactSquares(panels.length === 1, onLoad);
  }

  get isBusy() {
    return this.stored.isBusy || this.panels.some((panel) => panel.layer?.isBusy);
  }

  draw(view, isRough = false) {
    const {context} = this;
    const {canvas} = context;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
    const {x: left, y: top} = view.toPicture({x: 0, y: 0});
    const frame = {left, top, scale: view.scale * devicePixelRatio, width, height, isRough};
    context.fillStyle = this.background;
    context.fillRect(0, 0, width, height);
    const opacities = this.panels.map((panel) => clamp(Math.log2(frame.scale / panel.exactFrom) / FADE, 0, 1));
    const last = this.panels.at(-1);
    if (opacities.at(-1) === 1 && !last.clip && last.layer.covers(frame)) this.stored.rest();
    else this.stored.draw(context, frame);
    this.panels.forEach((panel, index) => {
      if (!panel.layer) return;
      const opacity = opacities[index];
      if (!opacity && !panel.overflows) panel.layer.rest();
      if (panel.overflows && opacity < 1) this.#drawSquares(panel, frame, 1, [panel]);
      if (opacity) this.#drawSquares(panel, frame, opacity, this.panels.slice(index + 1));
    });
  }

  // Draws a panel's exact squares, except where some panels are.
  #drawSquares(panel, frame, opacity, spared) {
    const {context} = this;
    const toCanvas = new DOMMatrix().scale(frame.scale).translate(-frame.left, -frame.top);
    context.save();
    if (panel.clip) {
      const clip = new Path2D();
      clip.addPath(panel.clip, toCanvas);
      context.clip(clip);
    }
    for (const {bounds} of spared) {
      const [left, right] = [bounds[0], bounds[2]].map((x) => clamp(Math.round((x - frame.left) * frame.scale), 0, frame.width));
      const [top, bottom] = [bounds[1], bounds[3]].map((y) => clamp(Math.round((y - frame.top) * frame.scale), 0, frame.height));
      context.beginPath();
      context.rect(0, 0, frame.width, frame.height);
      context.rect(left, top, right - left, bottom - top);
      context.clip("evenodd");
    }
    panel.layer.draw(context, frame, opacity);
    context.restore();
  }
}
