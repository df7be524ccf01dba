// What can be done to an item of a list: adding, duplicating, hiding, moving and removing it.
// Each takes the item's control, and finds its index only when the edit is sent. See items.js.

import {clamp} from "./dom.js";
import {edit} from "./edits.js";
import {findIn, markLeaving, pathOf, placeOf} from "./items.js";
import {showNotes} from "./messages.js";
import {isInheritedList} from "./overrides.js";
import {select, selection} from "./selection.js";
import {state} from "./state.js";

// Queues an edit of an item's list. `change` takes the item's index and the list's length by then.
function editList({uid}, change) {
  return edit(() => {
    const place = placeOf(uid);
    if (!place) return [];
    const length = findIn(state.controls, "at", place.list)?.children.length ?? Infinity;
    return {path: place.list, ...change(place.index, length)};
  });
}

const isInherited = ({at}) => isInheritedList(at.replace(/\.\d+$/, ""));

// Waits for an edit that makes an item, and selects the item if it has a row. Resolves to that row.
async function selectNewRow(sendEdit) {
  let oldUids;
  const refusal = await sendEdit(() => (oldUids = selection.outline.rows.map(({uid}) => uid)));
  const isNew = ({uid}) => !oldUids.includes(uid);
  const row = refusal ? undefined : selection.outline.rows.findLast(isNew);
  if (row) await select(row.uid);
  return row;
}

// Adds an item, such as a mark, to the list whose path `getPath` returns when the edit is sent.
export function addItem(getPath, what) {
  return selectNewRow((noteOldRows) => edit(() => {
    noteOldRows();
    return getPath() ? {path: getPath(), add: what} : [];
  }));
}

// Puts a copy of an item next to it, and selects the copy.
export function duplicateItem(item) {
  return selectNewRow((noteOldRows) => edit(() => {
    noteOldRows();
    const place = placeOf(item.uid);
    return place ? {path: place.list, duplicate: place.index} : [];
  }));
}

// Hides a layer if it shows, and shows it if it is hidden.
export function toggleHidden({uid, isHidden}) {
  return edit(() => {
    const wasHidden = findIn(state.controls, "uid", uid)?.isHidden ?? isHidden;
    return pathOf(uid) ? {path: `${pathOf(uid)}.hidden`, value: !wasHidden} : [];
  });
}

// Removes an item. A part cannot remove a layer that it inherits, so it hides the layer.
export async function removeItem(item) {
  if (isInherited(item)) {
    const refusal = item.isHidden ? null : await toggleHidden(item);
    if (!refusal) showNotes(["This layer belongs to the whole scene, so it is hidden here and not removed."]);
    return;
  }
  await editList(item, (index) => {
    markLeaving(item.uid);
    return {remove: index};
  });
}

// Moves an item within its list. `newIndex` takes its index when the edit is sent.
export function moveItem(item, newIndex) {
  if (isInherited(item)) {
    return showNotes(["This layer belongs to the whole scene. Drag it in the scene's own list of layers."]);
  }
  return editList(item, (index, length) => ({move: [index, clamp(newIndex(index), 0, length - 1)]}));
}
