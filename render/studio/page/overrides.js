// Overrides: the values that a shot or a panel has in place of those that it would inherit.

import {edit} from "./edits.js";
import {pathOf} from "./items.js";
import {state} from "./state.js";

// Returns whether the whole of the value at a path is an override.
export const isOverridden = (at) => state.overrides.includes(at);

// Returns whether the value at a path is an override, or has one inside it.
export const hasOverrides = (at) => state.overrides.some((path) => path === at || path.startsWith(`${at}.`));

// Returns whether a list of layers is inherited, so that its order and its items are not a part's own.
export function isInheritedList(at) {
  return /^(shots|panels)\..*\.(layers|overlay)$/.test(at) && !isOverridden(at);
}

// Makes a control, and all that is inside it, inherit again.
export function reset({uid}) {
  return edit(() => (pathOf(uid) ? {path: pathOf(uid), reset: true} : []));
}
