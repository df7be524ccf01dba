// Text, legends, images and panels, dragged into place on the picture.

import {findControl, revealGroup} from "./controls.js";
import {byId, clamped, element, onDrag, rounded} from "./dom.js";
import {edit, Gesture, setFocus} from "./editing.js";
import {on, shotAt, state, timeFor} from "./state.js";

const layer = byId("handles");
const NUDGES = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
// Within this share of the page, a text snaps to its middle.
const SNAP = 0.012;
let handles = [];

// What is on screen is the shot's, so a drag is of that shot if it is in focus or has its own.
function inShot(handle) {
  const shot = shotAt(state.time);
  const isTheShots = shot >= 0 && (handle.isShotsOwn || state.focus.startsWith("shots."));
  return isTheShots ? `shots.${shot}.${handle.path}` : handle.path;
}

const valueEdit = (path, value) => ({path, value, at: timeFor(path)});

function movedLayer(handle, {x, y}, snaps) {
  const [, , width, height] = handle.frame;
  const path = inShot(handle);
  let across = handle.position[0] + x / width;
  const up = handle.position[1] - y / height;
  if (snaps && Math.abs(across - 0.5) < SNAP) across = 0.5;
  const position = [across, up].map((share) => rounded(clamped(share, 0, 1), 3));
  const aligning = handle.align ? [{path: `${path}.align`, value: handle.align}] : [];
  return [...aligning, valueEdit(`${path}.position`, position)];
}

// The others are pinned where they are, or the layout would close up the gap.
function movedPanel(all, handle, {x, y}, isResizing) {
  return all.filter((own) => own.kind === "panel" && (own.path === handle.path || !own.isPinned)).map((own) => {
    let [left, top, width, height] = own.path === handle.path ? handle.box : own.box;
    if (own.path === handle.path && isResizing) {
      width = clamped(width + x, 0.03, 2);
      height = clamped(height + y, 0.03, 2);
    } else if (own.path === handle.path) {
      left = clamped(left + x, -width / 2, 1 - width / 2);
      top = clamped(top + y, -height / 2, 1 - height / 2);
    }
    return valueEdit(inShot(own), [left, 1 - top - height, width, height].map((share) => rounded(share, 3)));
  });
}

async function select(handle) {
  const path = inShot(handle).replace(/\.box$/, "");
  const part = path.match(/^((shots|panels)\.\d+\.?)+/)?.[0].replace(/\.$/, "") ?? "";
  if (part !== state.focus && (part || !findControl(path))) await setFocus(part);
  revealGroup(path);
}

function beginDrag(handle, event, isResizing) {
  event.stopPropagation();
  const sheet = layer.getBoundingClientRect();
  const gesture = new Gesture();
  const others = handles;
  onDrag(layer, event, {
    move({x, y}) {
      const offset = {x: x / sheet.width, y: y / sheet.height};
      const edits = handle.kind === "panel" ? movedPanel(others, handle, offset, isResizing) : movedLayer(handle, offset, true);
      edit(edits, {gesture});
    },
    drop: (offset) => offset || select(handle),
  });
}

function nudge(handle, event) {
  if (event.key === "Enter") return select(handle);
  if (!(event.key in NUDGES)) return;
  event.preventDefault();
  const [x, y] = NUDGES[event.key].map((sign) => sign * 0.01);
  edit(handle.kind === "panel" ? movedPanel(handles, handle, {x, y}, event.shiftKey) : movedLayer(handle, {x, y}, false));
}

function handleView(handle) {
  const [left, top, width, height] = handle.box.map((share) => `${100 * share}%`);
  const box = element("div", {className: `handle ${handle.kind}`});
  Object.assign(box.style, {left, top, width, height});
  const grip = handle.kind === "panel" ? element("div", {className: "grip"}, "✥") : box;
  Object.assign(grip, {id: `${handle.path}:handle`, tabIndex: 0, role: "button", ariaLabel: `Move ${handle.title}`});
  grip.onpointerdown = (event) => beginDrag(handle, event, false);
  grip.onkeydown = (event) => nudge(handle, event);
  if (handle.kind === "panel") {
    const onpointerdown = (event) => beginDrag(handle, event, true);
    box.append(grip, element("div", {className: "corner", id: `${handle.path}:corner`, onpointerdown}));
  }
  return box;
}

export function setUpHandles() {
  on("picture", (about) => {
    const isSame = JSON.stringify(about.handles) === JSON.stringify(handles);
    if (isSame) return;
    handles = about.handles;
    const focused = layer.contains(document.activeElement) && document.activeElement.id;
    layer.replaceChildren(...handles.map(handleView));
    if (focused) byId(focused)?.focus();
  });
}
