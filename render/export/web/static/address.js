// The end of the page's address, #center=X,Y&span=S, which holds the view.
//
// The numbers are in cells, as for a scene's camera. With panels, they are those of the first
// panel's plane, which goes on across the whole picture.

const NUMBER = String.raw`([-+]?[\d.]+(?:e[-+]?\d+)?)`;

export class Address {
  constructor(panels, view) {
    [this.panel] = panels;
    this.view = view;
    // Outside its own panel, a lens would soon reach distances that no number can hold.
    this.camera = panels.length > 1 ? {...this.panel.camera, lens: null} : this.panel.camera;
  }

  // The span at a scale of 1.
  get #unitSpan() {
    const {x, y} = this.view.middle;
    return (2 * Math.min(x, y)) / this.panel.cellSize;
  }

  // Returns the view that the address asks for, or null. What it leaves out is as in `home`.
  read(home) {
    const text = location.hash.replaceAll(/%2c/gi, ",").replaceAll("%20", "");
    const center = text.match(`[#&]center=${NUMBER},${NUMBER}(?:&|$)`)?.slice(1).map(Number);
    const span = Number(text.match(`[#&]span=${NUMBER}(?:&|$)`)?.[1]);
    const hasCenter = center?.every((cells) => Math.abs(cells) <= 1e15);
    const hasSpan = span >= 1e-9 && span <= 1e15;
    if (!hasCenter && !hasSpan) return null;
    const {x, y} = hasCenter ? this.panel.fromPlane(center, this.camera) : home;
    return {x, y, scale: hasSpan ? this.#unitSpan / span : home.scale};
  }

  write() {
    const {panel, view, camera} = this;
    // Enough decimals to place the picture within a tenth of a pixel.
    const cellSize = camera.lens ? panel.cellSizeAt(view) : panel.cellSize;
    const decimals = Math.max(0, Math.min(12, Math.ceil(Math.log10(cellSize * view.scale)) + 1));
    const center = panel.toPlane(view, camera).map((cells) => Number(cells.toFixed(decimals)));
    const span = Number((this.#unitSpan / view.scale).toPrecision(6));
    try {
      history.replaceState(null, "", `${location.href.split("#")[0]}#center=${center}&span=${span}`);
    } catch {
      // A page that an iframe holds as text may not be allowed an address of its own.
    }
  }
}
