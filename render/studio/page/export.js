// The export dialog: its choices, starting the export, and the export's progress and result.

import {button, byId, element} from "./dom.js";
import {showPlan, showWarnings, turnPicture} from "./export-plan.js";
import {cancelExport, describeExport, downloadLinks, follow, forgetExport, outcomeOf, showInDialog} from "./exports.js";
import {commitTyping} from "./inputs.js";
import {capitalised} from "./messages.js";
import {setTime} from "./playback.js";
import {ask} from "./server.js";
import {on, state} from "./state.js";

const dialog = byId("export");
// Whether the chosen destination is a pen plotter.
let pens = false;
// What the user chose a PDF to have a page for, or "" to leave that to the scene.
let pages = "";
// The request that the dialog is showing, which is exactly the one that Export sends.
let shownRequest = null;
// The status of the export that was started from that request, if one was.
let current = null;

function readChoices() {
  const [name, format, size] = ["export-name", "format", "size"].map((id) => byId(id).value);
  const time = byId("moment").value === "still" ? null : state.time;
  return {text: state.text, time, name, format, size, pens, pages};
}

// Shows a message and the buttons that go with it. `outcome` is as `outcomeOf` gives it, or else
// "taken" for the question about replacing files, "starting", or "" for no message.
function showResult(outcome, text = "") {
  const isBusy = outcome === "running" || outcome === "starting";
  byId("export-result").hidden = !outcome;
  byId("export-result").className = outcome;
  byId("exported").textContent = text;
  byId("export-notes").textContent = "";
  byId("downloads").replaceChildren();
  byId("progress").hidden = byId("cancel-export").hidden = outcome !== "running";
  byId("replace").hidden = outcome !== "taken";
  byId("start-export").disabled = isBusy;
  byId("close-export").textContent = isBusy ? "Keep working" : "Close";
}

function showStatus(status) {
  const {running, warnings = [], notes = []} = status;
  current = status;
  showResult(outcomeOf(status), describeExport(status));
  byId("progress").value = status.share;
  if (running) return;
  if (outcomeOf(status) === "done") byId("export-notes").textContent = notes.slice(0, 3).join("\n");
  byId("downloads").replaceChildren(...downloadLinks(status));
  showWarnings(warnings);
}

// Hands a running export over to the list of exports. One whose end was shown here is done with.
function releaseExport() {
  if (current && !current.running) forgetExport(current.id);
  current = shownRequest = null;
  showInDialog(null);
}

// Clears the last result, and shows what the present choices would write.
function replan() {
  releaseExport();
  showResult("");
  shownRequest = readChoices();
  showPlan(shownRequest);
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

function askToReplace([first, ...others]) {
  const subject = others.length ? `${first} and ${others.length} more are` : `${first} is`;
  showResult("taken", `${subject} there already. Give another name, or replace ${others.length ? "them" : "it"}.`);
}

// Starts the export. Without `replace`, it asks first if any of its files exists.
async function beginExport(replace) {
  const asked = shownRequest;
  if (current) forgetExport(current.id);
  current = null;
  showResult("starting", "Starting…");
  try {
    const status = await ask("export", {...asked, replace});
    const isStillShown = asked === shownRequest;
    if (status.taken) return isStillShown && askToReplace(status.taken);
    if (isStillShown) {
      showInDialog(status.id);
      showStatus(status);
    }
    follow(status);
  } catch (refusal) {
    if (asked === shownRequest) showResult("failed", `Nothing was exported.\n${capitalised(refusal.fullMessage)}`);
  }
}

// Opens the dialog, after pausing the film and sending anything that is being typed.
async function openDialog() {
  if (state.isPlaying) setTime(state.time);
  await commitTyping();
  byId("export-title").textContent = `Export ${state.disk.stem}`;
  byId("moment").options[0].text = `At the playhead, ${state.time?.toFixed(1)} s`;
  pages = "";
  replan();
  dialog.showModal();
}

function fillFormatMenu(formatMenu) {
  for (const [label, titles] of Object.entries(formatMenu)) {
    const options = Object.entries(titles).map(([name, title]) => new Option(title, name));
    byId("format").append(element("optgroup", {label}, ...options));
  }
}

// Wires up the dialog. `start` is the answer to the route of that name.
export function setUpExport({formatMenu, destinations}) {
  fillFormatMenu(formatMenu);
  byId("destinations").append(...destinations.map((destination) =>
    button(destination.name, (event) => chooseDestination(destination, event.target))));
  byId("export-name").oninput = byId("moment").onchange = replan;
  byId("size").oninput = () => {
    if (!pens) markDestination(null);
    replan();
  };
  byId("format").onchange = () => {
    pens = false;
    markDestination(null);
    replan();
  };
  byId("pages").onchange = () => {
    pages = byId("pages").value;
    replan();
  };
  byId("previous-picture").onclick = () => turnPicture(-1);
  byId("next-picture").onclick = () => turnPicture(1);
  byId("open-export").onclick = openDialog;
  byId("close-export").onclick = () => dialog.close();
  dialog.onclose = () => dialog.open || releaseExport();
  byId("cancel-export").onclick = () => cancelExport(current.id);
  byId("start-export").onclick = () => beginExport(false);
  byId("replace").onclick = () => beginExport(true);
  on("export", (status) => {
    if (status.id === current?.id && current.running) showStatus(status);
  });
  // The scene can change behind the dialog, as when its file does.
  on("scene", ({isNew}) => {
    if (isNew && dialog.open) replan();
  });
}
