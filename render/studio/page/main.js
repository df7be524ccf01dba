// The scene's text is the one truth: controls edit it, and the picture and controls follow it.

import {showControls} from "./controls.js";
import {setUpExport} from "./export.js";
import {pickPreset} from "./gallery.js";
import {leaveFilm, setUpPicture, showScene} from "./picture.js";
import {ask, byId, coalesced, element} from "./server.js";

// Changes of one kind that come this close together are one step to undo.
const SAME_GESTURE = 900;
const editor = byId("yaml"), past = [], future = [];
let text = "", disk, theirs = null, edits = [], gesture = {name: null, at: 0}, nextGesture = null;

function complain(refusal) {
  const place = refusal?.place, isOurs = place?.source.endsWith(disk.name) || (place && disk.isCopy);
  const where = place ? `${isOurs ? "Line" : `${place.source}, line`} ${place.line}: ` : "";
  byId("problem").hidden = !refusal;
  byId("problem").textContent = refusal ? `${where}${refusal.message}\n${refusal.fix ?? ""}` : "";
  editor.ariaInvalid = Boolean(isOurs);
  [...byId("gutter").children].forEach((line, index) => line.className = isOurs && index + 1 === place.line ? "wrong" : "");
}

function showText() {
  if (editor.value !== text) editor.value = text;
  const lines = text.split("\n").length, gutter = byId("gutter");
  while (gutter.children.length > lines) gutter.lastChild.remove();
  while (gutter.children.length < lines) gutter.append(element("div", {}, `${gutter.children.length + 1}`));
  byId("name").textContent = document.title = disk.name;
  byId("saved").textContent = text !== disk.text ? "edited" : disk.isCopy ? "" : "saved";
  byId("undo").disabled = !past.length;
  byId("redo").disabled = !future.length;
}

function record(newText, name = null) {
  if (newText === text) return;
  const now = performance.now();
  if (!name || name !== gesture.name || now - gesture.at > SAME_GESTURE) past.push(text);
  [gesture, text, future.length] = [{name, at: now}, newText, 0];
  showText();
}

const update = coalesced(async () => {
  const sent = {text, edits}, name = nextGesture;
  edits = [];
  try {
    const scene = await ask("scene", sent);
    if (text !== sent.text) return;
    record(scene.text, name);
    complain(null);
    showScene(text, scene.duration, Boolean(name && sent.edits.length));
    showControls(byId("controls"), scene.controls, edit);
  } catch (refusal) {
    if (text === sent.text) complain(refusal);
  }
});

function edit(changes, continuous = false) {
  changes = [changes].flat();
  const paths = changes.map(({path}) => path);
  edits = [...edits.filter(({path}) => !continuous || !paths.includes(path)), ...changes];
  nextGesture = continuous ? paths.join() : null;
  leaveFilm();
  update();
}

function travel(from, to) {
  if (!from.length) return;
  to.push(text);
  [text, gesture.name] = [from.pop(), null];
  showText();
  update();
}

function adopt(file) {
  [disk, theirs, byId("conflict").hidden] = [file, null, true];
  showText();
}

function notice(file) {
  if (file.revision <= (theirs ?? disk).revision) return;
  if (file.version === disk.version) adopt(file);  // something that the scene reads has changed
  else if (text === disk.text || text === file.text) adopt(file), record(file.text);
  else [theirs, byId("conflict").hidden] = [file, false];
  update();
}

async function settledText() {
  if (document.activeElement.matches("#controls :is(input, textarea)")) document.activeElement.onchange?.();
  await update();
  return text;
}

let saving = false;
async function save() {
  saving = true;
  try {
    const answer = await ask("save", {text: await settledText(), version: disk.version});
    (answer.saved ? adopt : notice)(answer.disk);
  } catch (refusal) {
    complain(refusal);
  }
  saving = false;
}

function setUp() {
  editor.oninput = () => (record(editor.value, "typing"), update());
  editor.onscroll = () => byId("gutter").scrollTop = editor.scrollTop;
  byId("undo").onclick = () => travel(past, future);
  byId("redo").onclick = () => travel(future, past);
  byId("save").onclick = save;
  byId("keep-mine").onclick = () => adopt(theirs);
  byId("take-theirs").onclick = () => (adopt(theirs), record(disk.text), update());
  const tabs = [["show-controls", "controls"], ["show-yaml", "editor"]].map((ids) => ids.map(byId));
  for (const [chosen] of tabs) {
    chosen.onclick = () => tabs.forEach(([tab, panel]) => panel.hidden = !(tab.ariaPressed = tab === chosen));
  }
  onkeydown = (event) => {
    const action = {s: "save", y: "redo", z: event.shiftKey ? "redo" : "undo"}[event.key?.toLowerCase()];
    if (!action || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    byId(action).click();
  };
  onbeforeunload = (event) => { if (text !== disk.text) event.preventDefault(); };
  setInterval(coalesced(() => ask("disk").then((file) => saving || notice(file), complain)), 600);
}

let start = await ask("start");
if (!start.disk) start = await pickPreset(start.presets);
byId("studio").hidden = false;
text = start.text ?? start.disk.text;
adopt(start.disk);
setUp();
setUpPicture({edit, complain});
setUpExport(start.formats, settledText);
update();
