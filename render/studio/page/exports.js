// The exports that are running, from whichever scene or tab, and how the ones seen here have ended.
// They are listed beside the picture and in the gallery.

import {button, byId, coalesced, element, setChildren} from "./dom.js";
import {capitalised, dismissButton} from "./messages.js";
import {addressOf, ask} from "./server.js";
import {emit} from "./state.js";

const BUSY_MILLISECONDS = 200;
const IDLE_MILLISECONDS = 1500;
// Any more links than this are folded away.
const MOST_LINKS_SHOWN = 4;
// The ids of the exports to report on. They last through a change of scene, which reloads the page.
const followed = new Set(JSON.parse(sessionStorage.exports ?? "[]"));
// Each export's latest status and its row, by its id.
const statuses = new Map();
const rows = new Map();
// The export that the dialog is showing, which is left out of the list.
let idInDialog = null;
let pollTimer;

const fileName = (path) => path.split(/[/\\]/).at(-1);

// Returns the innermost folder that holds all of some files.
function commonFolder(paths) {
  const [first, ...others] = paths.map((path) => path.split(/[/\\]/).slice(0, -1));
  const differs = first.findIndex((name, index) => others.some((other) => other[index] !== name));
  return first.slice(0, differs < 0 ? undefined : differs).join("/") || "this folder";
}

// Returns "running", "failed", "cancelled" or "done", which is also the class of its message.
export function outcomeOf({running, errors, cancelled}) {
  if (running) return "running";
  if (errors.length) return "failed";
  return cancelled ? "cancelled" : "done";
}

// Returns what an export is doing, or what it did.
export function describeExport(status) {
  const {task, share: fraction, files = [], errors} = status;
  const outcome = outcomeOf(status);
  if (outcome === "running") return `${task}… ${Math.round(100 * fraction)}%`;
  const lines = [];
  if (outcome === "failed") lines.push("The export failed.", ...errors.map(capitalised));
  if (outcome === "cancelled") lines.push("Cancelled");
  if (files.length === 1) lines.push(`Wrote ${files[0]}`);
  if (files.length > 1) lines.push(`Wrote ${files.length} files in ${commonFolder(files)}`);
  return lines.join("\n");
}

// Returns elements with a link to each file that an export wrote.
export function downloadLinks({id, files = [], downloads = []}) {
  const links = downloads.map((index) => {
    const name = fileName(files[index]);
    return element("a", {href: addressOf("download", {export: id, file: index}), download: name}, `Download ${name}`);
  });
  if (links.length <= MOST_LINKS_SHOWN) return links;
  return [element("details", {}, element("summary", {}, "Download the files"), ...links)];
}

// Stops an export.
export async function cancelExport(id) {
  follow(await ask("export-status", {export: id, cancel: true}));
}

// Stops reporting on an export.
export function forgetExport(id) {
  for (const collection of [followed, statuses, rows]) collection.delete(id);
  showList();
}

// A row is made once for each outcome, so that its buttons stay put while its progress changes.
function rowOf(status) {
  const {id, name, running} = status;
  const className = `export-row ${outcomeOf(status)}`;
  if (rows.get(id)?.className !== className) {
    const cancel = () => cancelExport(id).catch(() => {});
    const parts = running
      ? [button("Cancel", cancel, {ariaLabel: `Cancel the export of ${name}`}), element("progress", {ariaLabel: name})]
      : [dismissButton(() => forgetExport(id)), element("div", {className: "downloads"}, ...downloadLinks(status))];
    rows.set(id, element("div", {className}, element("span", {role: running ? null : "status"}), ...parts));
  }
  const row = rows.get(id);
  row.firstChild.textContent = running ? `Exporting ${name}\n${describeExport(status)}` : `${name}: ${describeExport(status)}`;
  if (running) row.lastChild.value = status.share;
  return row;
}

// Shows the list, on the screen that is in view.
export function showList() {
  sessionStorage.exports = JSON.stringify([...followed]);
  const listed = [...statuses.values()].filter(({id}) => id !== idInDialog);
  const list = byId("exports");
  const parent = byId(byId("gallery").hidden ? "messages" : "gallery-exports");
  if (list.parentElement !== parent) parent.append(list);
  setChildren(list, listed.map(rowOf));
  list.hidden = !listed.length;
}

// Leaves one export out of the list, since the dialog shows it. With null, the dialog shows none.
export function showInDialog(id) {
  idInDialog = id;
  showList();
}

// Takes up an export's status, and reports on that export from now on.
export function follow(status) {
  const known = statuses.get(status.id);
  if (known && !known.running) return; // An answer that was overtaken.
  followed.add(status.id);
  statuses.set(status.id, status);
  showList();
  emit("export", status);
  if (!known) poll();
}

const poll = coalesced(async () => {
  clearTimeout(pollTimer);
  let running = [];
  try {
    const awaited = [...followed].filter((id) => statuses.get(id)?.running ?? true);
    running = (await ask("exports")).exports;
    running.forEach(follow);
    for (const id of awaited.filter((id) => !running.some((status) => status.id === id))) {
      const status = await ask("export-status", {export: id});
      if (status.id) follow(status);
      else forgetExport(id);
    }
  } catch {
    // The studio has stopped, which the poll of the scene's file reports.
  }
  pollTimer = setTimeout(poll, running.length ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
});

// Starts to watch the server's exports.
export function setUpExportList() {
  poll();
}
