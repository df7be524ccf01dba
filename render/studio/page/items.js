// Gives each layer, panel, shot and other item of a list an identity that outlasts its index.
//
// The server addresses an item by its index, which an edit that is still on its way may change. So
// every control gets a `uid`: its path with an id in place of each index, such as "layers.#4.width".
// An edit holds on to the uid, and turns it into a path only when it is about to be sent.

// The items of each list when it was last described, as {id, fingerprint, label}, by the list's uid.
const knownItems = new Map();
let lastId = 0;

// An item is recognised by its settings, or else by its name or mark.
const LIKENESSES = [(a, b) => a.fingerprint === b.fingerprint, (a, b) => a.label === b.label];

// Returns an id for each item of a list: that of the old item which it is, or else a new one.
function matchIds(items, oldItems) {
  const ids = items.map(() => null);
  const unmatched = oldItems.filter((old) => !old.isLeaving);
  for (const isAlike of LIKENESSES) {
    items.forEach((item, index) => {
      const found = ids[index] ? -1 : unmatched.findIndex((old) => isAlike(old, item));
      if (found >= 0) ids[index] = unmatched.splice(found, 1)[0].id;
    });
  }
  // If as many have come as have gone, they were renamed.
  const wereRenamed = unmatched.length === ids.filter((id) => !id).length;
  return ids.map((id) => id ?? (wereRenamed ? unmatched.shift().id : `#${++lastId}`));
}

// Gives a `uid` to each of a tree of controls. `parent` is the control that they are inside.
export function identify(controls, parent = null) {
  let steps = controls.map(({at}) => at.split(".").at(-1));
  if (parent?.type === "list") {
    steps = matchIds(controls, knownItems.get(parent.uid) ?? []);
    knownItems.set(parent.uid, controls.map(({fingerprint, label}, index) => ({id: steps[index], fingerprint, label})));
  }
  controls.forEach((control, index) => {
    control.uid = parent ? `${parent.uid}.${steps[index]}` : steps[index];
    if (control.children) identify(control.children, control);
  });
}

// Returns the present path of a control, with indices, or null if its item has been removed.
export function pathOf(uid) {
  const steps = uid.split(".");
  const path = steps.map((step, length) => {
    if (!step.startsWith("#")) return step;
    return (knownItems.get(steps.slice(0, length).join(".")) ?? []).findIndex(({id}) => id === step);
  });
  return path.includes(-1) ? null : path.join(".");
}

// Returns the present {list, index} of an item, where `list` is a path, or null if it has been removed.
export function placeOf(uid) {
  const [, list, index] = pathOf(uid)?.match(/^(.*)\.(\d+)$/) ?? [];
  return list ? {list, index: Number(index)} : null;
}

// Notes that an item is being removed, so that an equal one is not mistaken for it afterwards.
export function markLeaving(uid) {
  const [, listUid, id] = uid.match(/^(.*)\.(#\d+)$/);
  knownItems.get(listUid).find((item) => item.id === id).isLeaving = true;
}

// Returns the first control for which `key` ("at", "path" or "uid") has a value, or undefined.
export function findIn(controls, key, value) {
  for (const control of controls) {
    if (control[key] === value) return control;
    if (`${value}.`.startsWith(`${control[key]}.`)) return findIn(control.children ?? [], key, value);
  }
}
