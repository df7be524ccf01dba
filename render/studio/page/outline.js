// The outline of a scene: which things can be selected, and which settings belong to each.
// It is derived from the server's controls. tree.js shows it, and inspector.js shows one row of it.
//
// A row is {uid, icon, heading, detail, settings}. That of a layer, a panel or a shot also has its
// `control`, the `list` control that it is in, and the `groups` of rows that are inside it.
// A group is {title, list, rows}.

import {findIn} from "./items.js";
import {state} from "./state.js";

// The scene's own rows, each with the paths of its settings. "canvas.*" is all that is in `canvas`.
// A setting that none of them names goes to the page.
const SCENE_ROWS = {
  game: {heading: "Game", paths: ["simulation.*", "reveal", "data", "trail", "seed"]},
  page: {heading: "Page", paths: ["canvas.*", "font", "layout"]},
  view: {heading: "View", paths: ["camera.*"]},
  repeat: {heading: "Repeat", paths: ["symmetry", "canvas.wrap"]},
  film: {heading: "Film", paths: ["animation", "caption_style", "sound"]},
  files: {heading: "Files", paths: ["outputs"]},
};
// The lists whose items have rows, from the top of the picture down, with the title of each.
const LISTS = {overlay: "Over the page", add_layers: "Added here", layers: "Layers", panels: "Panels", shots: "Shots"};
const NAMED_PATHS = Object.values(SCENE_ROWS).flatMap(({paths}) => paths);

// Returns whether a list is of layers. Those are listed with the last, which is drawn on top, first.
export const isLayerList = ({label}) => !["panels", "shots"].includes(label);

// Returns the path of the innermost shot or panel that a path leads to or into, or "".
export const partOf = (path) => path.match(/^(?:(?:shots|panels)\.\d+(?:\.|$))*/)[0].replace(/\.$/, "");

// Returns those of a scene's, a part's or a layer's controls that the inspector has a use for.
function inspected(controls) {
  const hasPanels = controls.some(({label, children}) => label === "panels" && children.length);
  return controls.filter(({label}) => !(label in LISTS) && label !== "hidden" && (hasPanels || label !== "layout"));
}

function sceneSettings(name) {
  const controls = inspected(state.controls);
  const settings = SCENE_ROWS[name].paths.flatMap((path, position) => {
    const control = findIn(controls, "at", path.replace(".*", ""));
    if (!control) return [];
    if (path.endsWith("*")) return control.children.filter(({at}) => !NAMED_PATHS.includes(at));
    // These follow in the order in which they are named.
    return [{...control, rank: control.rank === null ? null : 1000 + position}];
  });
  const isNamed = ({at}) => NAMED_PATHS.includes(at) || NAMED_PATHS.includes(`${at}.*`);
  return name === "page" ? [...settings, ...controls.filter((control) => !isNamed(control))] : settings;
}

function itemRow(control, list, focus) {
  const isOpen = control.isPart && `${focus}.`.startsWith(`${control.at}.`);
  return {
    uid: control.uid,
    icon: control.mark ?? list.label,
    heading: control.heading,
    detail: control.detail,
    settings: inspected(control.children),
    control,
    list,
    groups: isOpen ? groupsOf(control.children, focus) : [],
  };
}

function groupsOf(controls, focus) {
  return Object.entries(LISTS).flatMap(([label, title]) => {
    const list = controls.find((control) => control.label === label);
    if (!list?.children.length) return [];
    const rows = list.children.map((control) => itemRow(control, list, focus));
    return {title, list, rows: isLayerList(list) ? rows.reverse() : rows};
  });
}

const rowsIn = (groups) => groups.flatMap(({rows}) => rows.flatMap((row) => [row, ...rowsIn(row.groups)]));

// Returns the outline of the present controls, as {focus, sceneRows, groups, rows}. Only the parts on
// the way to `focus` are open. `rows` has every row, in the order in which they are shown.
export function buildOutline() {
  const {controls, focus} = state;
  const sceneRows = Object.entries(SCENE_ROWS).map(([name, {heading}]) =>
    ({uid: `@${name}`, icon: name, heading, settings: sceneSettings(name)}));
  const groups = groupsOf(controls, focus);
  return {focus, sceneRows, groups, rows: [...sceneRows, ...rowsIn(groups)]};
}
