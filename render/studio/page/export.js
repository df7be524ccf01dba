// The export dialog.

import {button, byId, coalesced, element, pause, showImage} from "./dom.js";
import {commitTyping} from "./inputs.js";
import {setTime} from "./playback.js";
import {addressOf, ask, isOvertaken, request} from "./server.js";
import {state} from "./state.js";

const MOST_LINKS = 24;
const dialog = byId("export");
let pens = false;
let plannedWarnings = [];

function order() {
  const [name, format, size] = ["export-name", "format", "size"].map((id) => byId(id).value);
  return {text: state.text, time: state.time, name, format, size, pens};
}

function say(words) {
  byId("exported").textContent = words;
}

function warn(warnings) {
  const own = state.look ? ["Your zoom is not exported. Close this, and press Keep this view first."] : [];
  byId("export-warnings").textContent = [...new Set([...own, ...warnings])].join("\n");
}

const showPlan = coalesced(async () => {
  const own = order();
  byId("replace").hidden = true;
  try {
    const {files, count, warnings} = await ask("export-plan", own);
    const lines = files.slice(0, 4).map(({path, size}) => (size ? `${path}\n${size}` : path));
    byId("export-plan").textContent = [...lines, ...(count > 4 ? [`and ${count - 4} more`] : [])].join("\n");
    plannedWarnings = warnings;
    warn(warnings);
    const response = await request("export-picture", own);
    if (!isOvertaken(response)) await showImage(byId("export-picture"), response);
  } catch (refusal) {
    byId("export-plan").textContent = "";
    warn([refusal.words]);
  }
});

function changeOrder() {
  say("");
  byId("export-notes").textContent = "";
  byId("downloads").replaceChildren();
  showPlan();
}

function markDestination(chosen) {
  for (const chip of byId("destinations").children) chip.ariaPressed = chip === chosen;
}

function chooseDestination(destination, chip) {
  const {naturalWidth, naturalHeight} = byId("picture");
  const isTurned = /^A\d$/.test(destination.size) && naturalWidth > naturalHeight;
  byId("format").value = state.timeline ? destination.film : destination.still;
  byId("size").value = destination.size + (isTurned ? " landscape" : "");
  pens = destination.pens;
  markDestination(chip);
  changeOrder();
}

function link(path, number) {
  const name = path.split(/[/\\]/).at(-1);
  return element("a", {href: addressOf("download", {file: number}), download: name}, `Download ${name}`);
}

function show({running, share = 0, cancelled, errors = [], warnings = [], notes = [], files = [], downloads = []}) {
  byId("progress").hidden = byId("cancel-export").hidden = !running;
  byId("progress").value = share;
  byId("start-export").disabled = running;
  const lines = [...files.slice(0, MOST_LINKS).map((file) => `Wrote ${file}`), ...errors, ...(cancelled ? ["Cancelled"] : [])];
  byId("export-notes").textContent = notes.slice(0, 3).join("\n");
  say(running ? `Drawing… ${Math.round(100 * share)}%` : lines.join("\n"));
  byId("open-export").textContent = running ? `Export ${Math.round(100 * share)}%` : "Export";
  byId("downloads").replaceChildren(...downloads.slice(0, MOST_LINKS).map((number) => link(files[number], number)));
  warn([...plannedWarnings, ...warnings]);
}

async function follow(status) {
  show(status);
  while (status.running) {
    await pause(150);
    status = await ask("export-status");
    show(status);
  }
}

async function begin(replace) {
  byId("replace").hidden = true;
  try {
    const status = await ask("export", {...order(), replace});
    if (!status.taken) return await follow(status);
    const more = status.taken.length > 1 ? ` and ${status.taken.length - 1} more are` : " is";
    say(`${status.taken[0]}${more} there already. Give another name, or replace it.`);
    byId("downloads").replaceChildren();
    byId("replace").hidden = false;
  } catch (refusal) {
    show({running: false, errors: [refusal.words]});
  }
}

async function open() {
  if (state.isPlaying) setTime(state.time);
  await commitTyping();
  byId("export-name").value ||= state.disk.stem;
  dialog.showModal();
  showPlan();
}

export async function setUpExport({formats, destinations}) {
  byId("format").append(...formats.map((format) => new Option(format)));
  byId("destinations").append(...destinations.map((destination) =>
    button(destination.name, (event) => chooseDestination(destination, event.target))));
  byId("export-name").oninput = byId("size").oninput = changeOrder;
  byId("format").onchange = () => {
    pens = false;
    markDestination(null);
    changeOrder();
  };
  byId("open-export").onclick = open;
  byId("close-export").onclick = () => dialog.close();
  byId("cancel-export").onclick = () => ask("export-status", {cancel: true});
  byId("start-export").onclick = () => begin(false);
  byId("replace").onclick = () => begin(true);
  const status = await ask("export-status");
  if (status.running) await open();
  await follow(status);
}
