// Files that are dropped on the page, or chosen with a button.

import {byId} from "./dom.js";
import {edit} from "./editing.js";
import {offer, tell} from "./messages.js";
import {ask, Refusal, upload} from "./server.js";
import {state} from "./state.js";

let largest = Infinity;

// With no `path`, the file is put to its usual use.
async function take(file, path) {
  try {
    if (file.size > largest) {
      const cause = `it is over the limit of ${largest / 1e6} MB`;
      throw new Refusal({cause, fix: "put it beside the scene, and name it in the scene's file"});
    }
    tell([`Checking ${file.name}…`]);
    const {name} = await upload(file);
    if (path) return edit({path, value: name});
    const {uses} = await ask("uses", {name, text: state.validText, focus: state.focus});
    const copied = `${name} is now beside the scene.`;
    if (uses.length === 1 && uses[0].edits.length) {
      if (!(await edit(uses[0].edits)) && byId("notes").hidden) tell([copied]);
    } else if (uses.length > 1) {
      tell([]);
      offer(copied, Object.fromEntries(uses.map((use) => [use.name, () => edit(use.edits)])));
    } else {
      tell([copied]);
    }
  } catch (refusal) {
    tell([`${file.name} was not taken: ${refusal.words}`]);
  }
}

export function chooseFile(path = null) {
  const input = byId("file");
  input.value = "";
  input.onchange = () => input.files.length && take(input.files[0], path);
  input.click();
}

export function setUpDropping(start) {
  largest = start.largestDrop;
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", async (event) => {
    document.body.classList.remove("dropping");
    if (!hasFiles(event)) return;
    event.preventDefault();
    for (const file of [...event.dataTransfer.files]) await take(file, null);
  });
}
