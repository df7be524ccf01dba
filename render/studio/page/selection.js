// Which row of the outline is selected. The shot or panel that it is in is always the one in focus.

import {setFocus} from "./edits.js";
import {findIn, pathOf} from "./items.js";
import {buildOutline, partOf} from "./outline.js";
import {emit, on, state} from "./state.js";

// The outline of the latest controls, and the uid of the selected row.
export const selection = {outline: null, uid: null};

// Returns the selected row, or undefined while its controls are on their way.
export function selectedRow() {
  if (selection.outline?.focus !== state.focus) return undefined;
  return selection.outline.rows.find(({uid}) => uid === selection.uid);
}

// Selects the row that has a uid. Resolves once its controls are shown.
export async function select(uid) {
  const path = pathOf(uid);
  if (path === null) return;
  selection.uid = uid;
  if (partOf(path) === state.focus) emit("selection");
  else await setFocus(partOf(path));
}

// Selects the layer, panel or shot at a path of indices.
export async function selectAt(path) {
  if (!findIn(state.controls, "at", path)) await setFocus(partOf(path));
  const control = findIn(state.controls, "at", path);
  if (control) await select(control.uid);
}

// Selects the row that has the control for a path of names, as in an element's id.
export async function selectOwnerOf(path) {
  const contains = (control) => `${path}.`.startsWith(`${control.path}.`);
  // Selecting a shot or a panel shows the rows inside it, of which one may be a closer match.
  for (;;) {
    const {rows} = selection.outline;
    const owner = rows.findLast((row) => (row.control ? contains(row.control) : row.settings.some(contains)));
    if (!owner || owner.uid === selectedRow()?.uid) return;
    await select(owner.uid);
    if (owner.uid !== selectedRow()?.uid) return;
  }
}

// Returns the part in focus, or else the main layer on the board, or else the game.
function defaultRow({rows, focus}) {
  if (focus) return rows.find(({control}) => control?.at === focus);
  const onBoard = rows.filter(({control}) => control?.isOnBoard && !control.isHidden);
  return onBoard.findLast(({control}) => control.mark === "path") ?? onBoard.at(-1) ?? rows[0];
}

// Keeps the same thing selected, though it may have moved. If it has gone, selects something else.
function followControls() {
  selection.outline = buildOutline();
  const path = selection.uid && pathOf(selection.uid);
  if (path && partOf(path) !== state.focus) return setFocus(partOf(path));
  if (!selectedRow()) selection.uid = defaultRow(selection.outline).uid;
  emit("selection");
}

// When another module puts a shot or a panel in focus, that part is selected.
function followFocus() {
  const path = selection.uid && pathOf(selection.uid);
  if (!path || partOf(path) !== state.focus) selection.uid = findIn(state.controls, "at", state.focus)?.uid ?? null;
  emit("selection");
}

// Keeps the selection and the focus in step with each other.
export function setUpSelection() {
  on("controls", followControls);
  on("focus", followFocus);
}
