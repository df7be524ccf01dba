// The playhead, and playing in real time with the film's sound.

import {byId, debounced, rounded} from "./dom.js";
import {refresh, setFocus} from "./editing.js";
import {tell} from "./messages.js";
import {redraw} from "./picture.js";
import {request} from "./server.js";
import {emit, on, shotAt, state} from "./state.js";

// In seconds. Further apart than this, the sound is put back with the picture.
const DRIFT = 0.15;
const audio = Object.assign(new Audio(), {id: "sound"});
// The scene that `audio` is of.
let heardText = null;
// When the film that is playing was at 0.
let began = null;

const followAtRest = debounced(() => {
  const shot = shotAt(state.time);
  const hasLeftTheShot = /^shots\./.test(state.focus) && shot >= 0 && !`${state.focus}.`.startsWith(`shots.${shot}.`);
  if (hasLeftTheShot) setFocus(`shots.${shot}`);
  else refresh();
}, 120);

function showTime(seconds) {
  state.time = seconds;
  byId("scrub").value = seconds ?? 0;
  byId("clock").value = seconds === null ? "still" : `${seconds.toFixed(1)} s`;
  byId("still").disabled = seconds === null;
  emit("time");
}

export function setTime(seconds, inGesture = false) {
  stopPlaying();
  showTime(seconds === null ? null : rounded(seconds, 3));
  followAtRest();
  return redraw(inGesture);
}

function stopPlaying() {
  began = null;
  state.isPlaying = false;
  audio.pause();
  byId("play").textContent = "Play";
}

async function loadSound() {
  const text = state.validText;
  if (heardText === text) return;
  heardText = text;
  try {
    const blob = await (await request("sound", {text})).blob();
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(blob);
  } catch (refusal) {
    audio.removeAttribute("src");
    tell([`There is no sound: ${refusal.words}`]);
  }
}

function keepSoundAt(seconds) {
  if (!state.timeline.hasSound || !audio.src) return audio.pause();
  if (Math.abs(audio.currentTime - seconds) > DRIFT && !audio.seeking) audio.currentTime = seconds;
  if (audio.paused) audio.play().catch(() => {});
}

async function play() {
  state.isPlaying = true;
  byId("play").textContent = "Pause";
  if (state.timeline.hasSound) await loadSound();
  if (!state.isPlaying) return;
  const own = (began = performance.now() - 1000 * (state.time ?? 0));
  while (began === own) {
    const seconds = ((performance.now() - own) / 1000) % state.timeline.duration;
    showTime(seconds);
    keepSoundAt(seconds);
    await redraw(true);
    await new Promise(requestAnimationFrame);
  }
}

export function togglePlaying() {
  if (state.isPlaying) setTime(rounded(state.time ?? 0, 2));
  else if (state.timeline) play();
}

function fitToScene() {
  const {timeline, time} = state;
  byId("timeline").hidden = !timeline;
  byId("scrub").max = timeline?.duration ?? 0;
  if (!timeline) stopPlaying();
  showTime(timeline && time !== null ? Math.min(time, timeline.duration) : null);
}

// Editing a shot that cannot be seen would be a puzzle.
function showTheFocus() {
  const index = Number(state.focus.match(/^shots\.(\d+)/)?.[1] ?? -1);
  const shot = state.timeline?.shots[index];
  if (shot && shotAt(state.time) !== index) setTime(shot.start + shot.dissolve);
}

export function setUpPlayback() {
  const reloadSound = debounced(() => state.isPlaying && state.timeline.hasSound && loadSound(), 600);
  document.body.append(audio);
  on("scene", fitToScene);
  on("scene", reloadSound);
  on("focus", showTheFocus);
  on("no picture", stopPlaying);
  byId("play").onclick = togglePlaying;
  byId("still").onclick = () => setTime(null);
  byId("scrub").oninput = (event) => setTime(Number(event.target.value), true);
}
