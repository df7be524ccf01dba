// Files that are dropped on the page, or chosen with a button. Each is copied beside the scene, and
// then put to use.

import {byId} from "./dom.js";
import {edit, settled} from "./edits.js";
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

async function usesOf(name) {
  await settled();
  const {uses} = await ask("uses", {name, text: state.validText, focus: state.focus});
  return uses;
}

// Applies the use that was chosen. Its edits are asked for again, as the scene may have changed.
async function applyUse(name, useName) {
  try {
    const use = (await usesOf(name)).find((use) => use.name === useName);
    await (use ? edit(use.edits) : putToUse(name));
  } catch (refusal) {
    showNotes([`Not changed: ${refusal.fullMessage}`]);
  }
}

// Applies a file's only use at once. If it has several, the user is asked to choose.
async function putToUse(name) {
  const uses = await usesOf(name);
  const copied = `${name} is now beside the scene.`;
  if (uses.length === 1 && uses[0].edits.length) {
    const refusal = await edit(uses[0].edits);
    if (!refusal && byId("notes").hidden) showNotes([copied]);
  } else if (uses.length > 1) {
    showNotes([]);
    const answers = uses.map((use) => [use.name, () => applyUse(name, use.name)]);
    showOffer(`What should the scene do with ${name}?`, Object.fromEntries(answers));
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
    // The items can be read only until the first `await`. A folder is among them as a file.
    const items = [...event.dataTransfer.items].filter(({kind}) => kind === "file");
    const dropped = items.map((item) => [item.getAsFile(), item.webkitGetAsEntry()?.isDirectory]);
    for (const [file, isFolder] of dropped) {
      if (isFolder) showNotes([`${file.name} was not taken: it is a folder\ndrop the files that are in it`]);
      else await receiveFile(file, null);
    }
  });
}
