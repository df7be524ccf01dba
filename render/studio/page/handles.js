// Handles: the boxes over the picture by which texts, legends, images and panels are selected
// and dragged.
// The server describes them in preview/handles.py. Their boxes, and the offsets {x, y} here, are in
// fractions of the page from its top left. A scene's own positions count from the bottom left.

import {byId, clamp, element, followDrag, round} from "./dom.js";
import {edit, Gesture} from "./edits.js";
import {selectAt, selectedRow} from "./selection.js";
import {emit, on, shotAt, shotOfPath, state, timeFor} from "./state.js";
import {panelAt} from "./web/pan_zoom.js";

const container = byId("handles");
// How far the arrows on the keyboard move a handle.
const NUDGES = {ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01]};
// A layer that is dragged this close to the middle of its frame, from side to side, snaps to it.
const SNAP_FRACTION = 0.012;
// A press that moves fewer pixels than this is a click.
const CLICK_PIXELS = 5;
let handles = [];
// A run of nudges of one handle, as {handle, handles, isResizing, offset, gesture}, or null.
let nudging = null;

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

// Returns the path of the layer or the panel that a handle is for.
const itemPath = (handle) => editedPath(handle).replace(/\.box$/, "");

function select(handle) {
  emit("show tab", "controls");
  return selectAt(itemPath(handle));
}

// Selects the top panel at a point of the screen, if there is one.
function selectPanelAt({clientX, clientY}) {
  const sheet = container.getBoundingClientRect();
  const point = {x: (clientX - sheet.left) / sheet.width, y: (clientY - sheet.top) / sheet.height};
  const panels = handles.filter(({kind}) => kind === "panel");
  const panel = panels[panelAt(panels, point)];
  if (panel) select(panel);
}

// A click on a panel selects it. A drag is left to pan the view.
function listenForClicks(preview) {
  let press = null;
  preview.addEventListener("pointerdown", (event) => (press = event.isPrimary ? event : null));
  preview.addEventListener("pointerup", (event) => {
    const distance = press ? Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) : Infinity;
    if (distance < CLICK_PIXELS) selectPanelAt(event);
    press = null;
  });
}

function markSelected() {
  const at = selectedRow()?.control?.at;
  handles.forEach((handle, index) => {
    // One of the scene's layers has a handle in each panel.
    const paths = [itemPath(handle), itemPath(handle).replace(/panels\.\d+\./, "")];
    container.children[index].classList.toggle("selected", paths.includes(at));
  });
}

function beginDrag(handle, event, isResizing) {
  event.stopPropagation();
  nudging = null;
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
  // The handles lag behind quick presses, so a run of nudges adds up from where the first one began.
  const isResizing = event.shiftKey;
  if (nudging?.handle.path !== handle.path || nudging.isResizing !== isResizing) {
    nudging = {handle, handles, isResizing, offset: {x: 0, y: 0}, gesture: new Gesture()};
  }
  const {offset, gesture} = nudging;
  offset.x += NUDGES[event.key][0];
  offset.y += NUDGES[event.key][1];
  if (handle.kind === "panel") edit(panelEdits(nudging.handles, nudging.handle, offset, isResizing), {gesture});
  else edit(layerEdits(nudging.handle, offset, false), {gesture});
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
    markSelected();
  });
  on("selection", markSelected);
  on("text", () => {
    if (state.text !== nudging?.gesture.after) nudging = null;
  });
  listenForClicks(byId("preview"));
}
