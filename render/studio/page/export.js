// The export dialog. It shows what an export would write, starts it, and follows its progress.

import {button, byId, coalesced, element, showImage, sleep} from "./dom.js";
import {commitTyping} from "./inputs.js";
import {setTime} from "./playback.js";
import {addressOf, ask, request, wasCancelled} from "./server.js";
import {state} from "./state.js";

// The most files that are listed before an export, and after it.
const MOST_PLANNED_FILES = 4;
const MOST_WRITTEN_FILES = 24;
const dialog = byId("export");
// Whether the chosen destination is a pen plotter.
let pens = false;
let plannedWarnings = [];

// Returns the dialog's choices, as the export routes take them.
function exportRequest() {
  const [name, format, size] = ["export-name", "format", "size"].map((id) => byId(id).value);
  return {text: state.text, time: state.time, name, format, size, pens};
}

function showMessage(text) {
  byId("exported").textContent = text;
}

function showWarnings(warnings) {
  const aboutView = state.view ? ["Your zoom is not exported. Close this, and press Keep this view first."] : [];
  byId("export-warnings").textContent = [...new Set([...aboutView, ...warnings])].join("\n");
}

// Shows the files, the warnings and the picture that the present choices would give.
const showPlan = coalesced(async () => {
  const body = exportRequest();
  byId("replace").hidden = true;
  try {
    const {files, count, warnings} = await ask("export-plan", body);
    const lines = files.slice(0, MOST_PLANNED_FILES).map(({path, size}) => (size ? `${path}\n${size}` : path));
    if (count > MOST_PLANNED_FILES) lines.push(`and ${count - MOST_PLANNED_FILES} more`);
    byId("export-plan").textContent = lines.join("\n");
    plannedWarnings = warnings;
    showWarnings(warnings);
    const response = await request("export-picture", body);
    if (!wasCancelled(response)) await showImage(byId("export-picture"), response);
  } catch (refusal) {
    byId("export-plan").textContent = "";
    showWarnings([refusal.fullMessage]);
  }
});

// Clears the results of the last export, and plans the next, when a choice changes.
function replan() {
  showMessage("");
  byId("export-notes").textContent = "";
  byId("downloads").replaceChildren();
  showPlan();
}

function markDestination(chosen) {
  for (const chip of byId("destinations").children) chip.ariaPressed = chip === chosen;
}

// Fills in a destination's format and size. A sheet of paper is turned to suit a wide picture.
function chooseDestination(destination, chip) {
  const {naturalWidth, naturalHeight} = byId("picture");
  const isLandscape = /^A\d$/.test(destination.size) && naturalWidth > naturalHeight;
  byId("format").value = state.timeline ? destination.film : destination.still;
  byId("size").value = destination.size + (isLandscape ? " landscape" : "");
  pens = destination.pens;
  markDestination(chip);
  replan();
}

function downloadLink(path, index) {
  const name = path.split(/[/\\]/).at(-1);
  return element("a", {href: addressOf("download", {file: index}), download: name}, `Download ${name}`);
}

// Shows an export's progress while it runs, and its results once it has ended.
function showStatus(status) {
  const {running, share: fraction = 0, cancelled, errors = [], warnings = [], notes = [], files = [], downloads = []} = status;
  const percentage = `${Math.round(100 * fraction)}%`;
  byId("progress").hidden = byId("cancel-export").hidden = !running;
  byId("progress").value = fraction;
  byId("start-export").disabled = running;
  byId("open-export").textContent = running ? `Export ${percentage}` : "Export";
  byId("export-notes").textContent = notes.slice(0, 3).join("\n");

  const results = [...files.slice(0, MOST_WRITTEN_FILES).map((file) => `Wrote ${file}`), ...errors];
  if (cancelled) results.push("Cancelled");
  showMessage(running ? `Drawing… ${percentage}` : results.join("\n"));
  const links = downloads.slice(0, MOST_WRITTEN_FILES).map((index) => downloadLink(files[index], index));
  byId("downloads").replaceChildren(...links);
  showWarnings([...plannedWarnings, ...warnings]);
}

// Polls an export until it ends.
async function followExport(status) {
  showStatus(status);
  while (status.running) {
    await sleep(150);
    status = await ask("export-status");
    showStatus(status);
  }
}

// Starts the export. Without `replace`, it asks first if any of its files exists.
async function beginExport(replace) {
  byId("replace").hidden = true;
  try {
    const status = await ask("export", {...exportRequest(), replace});
    if (!status.taken) return await followExport(status);
    const [first, ...others] = status.taken;
    const subject = others.length ? `${first} and ${others.length} more are` : `${first} is`;
    showMessage(`${subject} there already. Give another name, or replace it.`);
    byId("downloads").replaceChildren();
    byId("replace").hidden = false;
  } catch (refusal) {
    showStatus({running: false, errors: [refusal.fullMessage]});
  }
}

// Opens the dialog, after pausing the film and sending anything that is being typed.
async function openDialog() {
  if (state.isPlaying) setTime(state.time);
  await commitTyping();
  byId("export-name").value ||= state.disk.stem;
  dialog.showModal();
  showPlan();
}

// Wires up the dialog. If an export is running, as it may be after a reload, it is followed again.
export async function setUpExport({formats, destinations}) {
  byId("format").append(...formats.map((format) => new Option(format)));
  byId("destinations").append(...destinations.map((destination) =>
    button(destination.name, (event) => chooseDestination(destination, event.target))));
  byId("export-name").oninput = byId("size").oninput = replan;
  byId("format").onchange = () => {
    pens = false;
    markDestination(null);
    replan();
  };
  byId("open-export").onclick = openDialog;
  byId("close-export").onclick = () => dialog.close();
  byId("cancel-export").onclick = () => ask("export-status", {cancel: true});
  byId("start-export").onclick = () => beginExport(false);
  byId("replace").onclick = () => beginExport(true);
  const status = await ask("export-status");
  if (status.running) await openDialog();
  await followExport(status);
}
