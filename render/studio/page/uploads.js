// Files that are dropped on the page, or chosen with a button. Each is copied beside the scene, and
// then put to use.

import {byId} from "./dom.js";
import {edit} from "./edits.js";
import {showNotes, showOffer} from "./messages.js";
import {ask, Refusal, upload} from "./server.js";
import {state} from "./state.js";

let mostBytes = Infinity;

// Uploads a file, and makes it the value at `path`. With no path, the server suggests uses for it.
async function receiveFile(file, path) {
  try {
    if (file.size > mostBytes) {
      const cause = `it is over the limit of ${mostBytes / 1e6} MB`;
      throw new Refusal({cause, fix: "put it beside the scene, and name it in the scene's file"});
    }
    showNotes([`Checking ${file.name}…`]);
    const {name} = await upload(file);
    if (path) await edit({path, value: name});
    else await putToUse(name);
  } catch (refusal) {
    showNotes([`${file.name} was not taken: ${refusal.fullMessage}`]);
  }
}

// Applies a file's only use at once. If it has several, the user is asked to choose.
async function putToUse(name) {
  const {uses} = await ask("uses", {name, text: state.validText, focus: state.focus});
  const copied = `${name} is now beside the scene.`;
  if (uses.length === 1 && uses[0].edits.length) {
    const refusal = await edit(uses[0].edits);
    if (!refusal && byId("notes").hidden) showNotes([copied]);
  } else if (uses.length > 1) {
    showNotes([]);
    showOffer(copied, Object.fromEntries(uses.map((use) => [use.name, () => edit(use.edits)])));
  } else {
    showNotes([copied]);
  }
}

// Opens the browser's file picker. The file becomes the value at `path`, if one is given.
export function chooseFile(path = null) {
  const input = byId("file");
  input.value = "";
  input.onchange = () => {
    if (input.files.length) receiveFile(input.files[0], path);
  };
  input.click();
}

// Lets files be dropped anywhere on the page. `start` is the answer to the route of that name.
export function setUpUploads(start) {
  mostBytes = start.largestDrop;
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
    for (const file of [...event.dataTransfer.files]) await receiveFile(file, null);
  });
}
