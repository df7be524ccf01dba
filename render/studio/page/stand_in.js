// Stands in for the picture while it is being panned or zoomed, as a map does. It shows the pictures
// that have already been drawn, moved to where they belong in the new view, with the finest on top.

import {byId} from "./dom.js";
import {pageToPlane, planeToPage} from "./web/pan_zoom.js";

const canvas = byId("stand-in");
const image = byId("picture");
const MOST_KEPT = 8;
// A picture that takes longer than this to come is slow.
export const PATIENCE_MILLISECONDS = 100;
// Earlier pictures of one scene at one time, each as {pixels, cameras}. The first is always kept.
let kept = [];
// The picture on screen, which is copied only once the view moves: {cameras, isKept}.
let current = null;
let subject = "";
// The panel and the camera to show, and the timer that will show them.
let wanted;
let timer = null;

// Takes note of a new picture. `about` names the scene and the time that it is of.
export function notePicture(cameras, about) {
  if (about !== subject) kept = [];
  subject = about;
  current = {cameras, isKept: false};
}

function keepCurrent() {
  if (!current || current.isKept || !image.complete || !image.naturalWidth) return;
  current.isKept = true;
  const pixels = new OffscreenCanvas(image.naturalWidth, image.naturalHeight);
  pixels.getContext("2d").drawImage(image, 0, 0);
  kept.push({pixels, cameras: current.cameras});
  if (kept.length > MOST_KEPT) kept.splice(1, 1);
}

// Returns a box in fractions of the page as [x, y, width, height] in the pixels of a canvas.
const inPixels = ([left, top, width, height], target) => [left * target.width, top * target.height, width * target.width, height * target.height];

// Returns the box of the page that a camera's panel covers, when it is seen through another camera.
function boxSeenBy(camera, earlier, aspect) {
  const [x, y, width, height] = earlier.box;
  const corner = planeToPage(camera, pageToPlane(earlier, {x, y}, aspect), aspect);
  const scale = camera.cell / earlier.cell;
  return [corner.x, corner.y, width * scale, height * scale];
}

// Draws one panel as a camera would see it. A lens bends the picture, so then nothing stands in.
function draw(panel, camera) {
  if (camera.lens) return hideStandIn();
  keepCurrent();
  if (!kept.length) return;
  const sharpest = kept.map(({pixels}) => pixels).reduce((best, other) => (other.width > best.width ? other : best));
  const {width, height} = sharpest;
  Object.assign(canvas, {width, height, hidden: false});
  const context = canvas.getContext("2d");
  const box = inPixels(camera.box, canvas);
  context.drawImage(sharpest, 0, 0); // This is for the other panels.
  context.rect(...box);
  context.clip();
  context.clearRect(...box);
  // Where no picture reaches, there is the colour of the panel's corner.
  context.drawImage(kept[0].pixels, Math.ceil(box[0]) + 1, Math.ceil(box[1]) + 1, 1, 1, ...box);
  const fineness = ({pixels, cameras}) => pixels.width * cameras[panel].cell;
  for (const {pixels, cameras} of kept.toSorted((a, b) => fineness(a) - fineness(b))) {
    const earlier = cameras[panel];
    const target = inPixels(boxSeenBy(camera, earlier, height / width), canvas);
    if (image.classList.contains("clear")) context.clearRect(...target);
    context.drawImage(pixels, ...inPixels(earlier.box, pixels), ...target);
  }
}

// Shows the stand-in: at once if it is showing already or `isSlow`, or else if no picture comes soon.
// Quick pictures look better without it, since it moves their titles and captions too.
export function showStandIn(panel, camera, isSlow) {
  wanted = [panel, camera];
  if (isSlow || !canvas.hidden) draw(...wanted);
  else timer ??= setTimeout(() => draw(...wanted), PATIENCE_MILLISECONDS);
}

// Uncovers the picture.
export function hideStandIn() {
  clearTimeout(timer);
  timer = null;
  canvas.hidden = true;
}
