// Handles: the boxes over the picture by which texts, legends, images and panels are dragged.
// The server describes them in preview/handles.py. Their boxes, and the offsets {x, y} here, are in
// fractions of the page from its top left. A scene's own positions count from the bottom left.

import {findControl, revealGroup} from "./controls.js";
import {byId, clamp, element, followDrag, round} from "./dom.js";
import {edit, Gesture, setFocus} from "./edits.js";
import {on, shotAt, shotOfPath, state, timeFor} from "./state.js";

const container = byId("handles");
// How far the arrows on the keyboard move a handle.
const NUDGES = {ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01]};
// A layer that is dragged this close to the middle of its frame, from side to side, snaps to it.
const SNAP_FRACTION = 0.012;
let handles = [];

// Returns the path that a handle edits. That is in the shot on screen, if the shot is in focus or the
// handle is its own. Otherwise it is the scene's, so that the change reaches every shot.
function editedPath(handle) {
  const shot = shotAt(state.time);
  const editsShot = shot >= 0 && (handle.isShotsOwn || shotOfPath(state.focus) >= 0);
  return editsShot ? `shots.${shot}.${handle.path}` : handle.path;
}

// Returns the edit that sets a value, or gives it a keyframe at the playhead if it has a track.
const valueEdit = (path, value) => ({path, value, at: timeFor(path)});

// Returns the edits that move a layer by an offset.
function layerEdits(handle, {x, y}, snaps) {
  // `frame` is the box of the panel or the page that the layer's position is measured in.
  const [, , frameWidth, frameHeight] = handle.frame;
  const path = editedPath(handle);
  let across = handle.position[0] + x / frameWidth;
  const up = handle.position[1] - y / frameHeight;
  if (snaps && Math.abs(across - 0.5) < SNAP_FRACTION) across = 0.5;
  const position = [across, up].map((fraction) => round(clamp(fraction, 0, 1), 3));
  const edits = handle.align ? [{path: `${path}.align`, value: handle.align}] : [];
  return [...edits, valueEdit(`${path}.position`, position)];
}

// Returns a panel's box after a move or a resize. Its middle stays on the page when it is moved.
function draggedBox([left, top, width, height], {x, y}, isResizing) {
  if (isResizing) return [left, top, clamp(width + x, 0.03, 2), clamp(height + y, 0.03, 2)];
  return [clamp(left + x, -width / 2, 1 - width / 2), clamp(top + y, -height / 2, 1 - height / 2), width, height];
}

function boxEdit(handle, [left, top, width, height]) {
  const bottom = 1 - top - height;
  return valueEdit(editedPath(handle), [left, bottom, width, height].map((fraction) => round(fraction, 3)));
}

// Returns the edits that move or resize a panel. The other panels are pinned where they are, since
// the layout would otherwise close up the gap.
function panelEdits(allHandles, handle, offset, isResizing) {
  const edits = [];
  for (const panel of allHandles.filter(({kind}) => kind === "panel")) {
    if (panel.path === handle.path) edits.push(boxEdit(panel, draggedBox(handle.box, offset, isResizing)));
    else if (!panel.isPinned) edits.push(boxEdit(panel, panel.box));
  }
  return edits;
}

// Shows a handle's controls, and first puts its shot or panel in focus if they need that.
async function select(handle) {
  const path = editedPath(handle).replace(/\.box$/, "");
  // The shot and the panel at the start of the path, such as "shots.1.panels.0".
  const part = path.match(/^((shots|panels)\.\d+\.?)+/)?.[0].replace(/\.$/, "") ?? "";
  if (part !== state.focus && (part || !findControl(path))) await setFocus(part);
  revealGroup(path);
}

function beginDrag(handle, event, isResizing) {
  event.stopPropagation();
  const sheet = container.getBoundingClientRect();
  const gesture = new Gesture();
  // Each new picture replaces the handles, but every edit of a gesture starts from these.
  const handlesAtStart = handles;
  followDrag(container, event, {
    move({x, y}) {
      const offset = {x: x / sheet.width, y: y / sheet.height};
      if (handle.kind === "panel") edit(panelEdits(handlesAtStart, handle, offset, isResizing), {gesture});
      else edit(layerEdits(handle, offset, true), {gesture});
    },
    drop(offset) {
      // With no offset, it was a click and not a drag.
      if (!offset) select(handle);
    },
  });
}

// Enter selects a handle, and the arrows nudge it. With Shift, they resize a panel.
function handleKeyboard(handle, event) {
  if (event.key === "Enter") return select(handle);
  if (!(event.key in NUDGES)) return;
  event.preventDefault();
  const [x, y] = NUDGES[event.key];
  if (handle.kind === "panel") edit(panelEdits(handles, handle, {x, y}, event.shiftKey));
  else edit(layerEdits(handle, {x, y}, false));
}

// Makes a handle's element. A layer is dragged by its whole box, and a panel by a small grip.
function handleElement(handle) {
  const [left, top, width, height] = handle.box.map((fraction) => `${100 * fraction}%`);
  const box = element("div", {className: `handle ${handle.kind}`});
  Object.assign(box.style, {left, top, width, height});
  const grip = handle.kind === "panel" ? element("div", {className: "grip"}, "✥") : box;
  Object.assign(grip, {id: `${handle.path}:handle`, tabIndex: 0, role: "button", ariaLabel: `Move ${handle.title}`});
  grip.onpointerdown = (event) => beginDrag(handle, event, false);
  grip.onkeydown = (event) => handleKeyboard(handle, event);
  if (handle.kind === "panel") {
    const onpointerdown = (event) => beginDrag(handle, event, true);
    box.append(grip, element("div", {className: "corner", id: `${handle.path}:corner`, onpointerdown}));
  }
  return box;
}

// Rebuilds the handles whenever a picture brings new ones. The keyboard's focus stays on its handle.
export function setUpHandles() {
  on("picture", (about) => {
    if (JSON.stringify(about.handles) === JSON.stringify(handles)) return;
    handles = about.handles;
    const focusedId = container.contains(document.activeElement) && document.activeElement.id;
    container.replaceChildren(...handles.map(handleElement));
    if (focusedId) byId(focusedId)?.focus();
  });
}
