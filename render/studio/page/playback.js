// The playhead, and playing the film in real time with its sound.
// The playhead and the sound follow the clock, so frames that cannot be drawn in time are skipped.

import {byId, clamp, debounced, round} from "./dom.js";
import {refresh, setFocus} from "./edits.js";
import {showNotes} from "./messages.js";
import {redraw} from "./picture.js";
import {request} from "./server.js";
import {emit, on, shotAt, shotOfPath, state} from "./state.js";

// If the sound and the picture get further apart than this, the sound jumps to the picture's time.
const MOST_DRIFT_SECONDS = 0.15;
const audio = Object.assign(new Audio(), {id: "sound"});
// The scene's text whose sound `audio` has.
let soundText = null;
// The value of performance.now() at which the film that is playing was at 0, or null.
let playbackOrigin = null;
// The name of the shot that the playhead is in.
let shownShotName;

// Once the playhead rests, brings the controls to its time. A shot's focus moves along with it.
const updateControlsSoon = debounced(() => {
  const shown = shotAt(state.time);
  const focused = shotOfPath(state.focus);
  if (focused >= 0 && shown >= 0 && shown !== focused) setFocus(`shots.${shown}`);
  else refresh();
}, 120);

function showTime(seconds) {
  state.time = seconds;
  shownShotName = state.timeline?.shots[shotAt(seconds)]?.name;
  byId("scrub").value = seconds ?? 0;
  byId("clock").value = seconds === null ? "still" : `${seconds.toFixed(1)} s`;
  byId("still").disabled = seconds === null;
  emit("time");
}

// Pauses at a time in the film, or at the scene's own values for null. Resolves once that is drawn.
export function setTime(seconds, inGesture = false) {
  stopPlaying();
  showTime(seconds === null ? null : round(seconds, 3));
  updateControlsSoon();
  return redraw(inGesture);
}

function stopPlaying() {
  playbackOrigin = null;
  state.isPlaying = false;
  audio.pause();
  byId("play").textContent = "Play";
}

async function loadSound() {
  const text = state.validText;
  if (soundText === text) return;
  soundText = text;
  try {
    const response = await request("sound", {text});
    const blob = await response.blob();
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(blob);
  } catch (refusal) {
    soundText = null;
    audio.removeAttribute("src");
    showNotes([`There is no sound: ${refusal.fullMessage}`]);
  }
}

function syncSound(seconds) {
  if (!state.timeline.hasSound || !audio.src) return audio.pause();
  if (Math.abs(audio.currentTime - seconds) > MOST_DRIFT_SECONDS && !audio.seeking) audio.currentTime = seconds;
  if (audio.paused) audio.play().catch(() => {});
}

// Plays from the playhead, round and round, until playing is stopped or started again.
async function play() {
  state.isPlaying = true;
  byId("play").textContent = "Pause";
  if (state.timeline.hasSound) await loadSound();
  if (!state.isPlaying) return;
  const origin = performance.now() - 1000 * (state.time ?? 0);
  playbackOrigin = origin;
  let picture = null;
  while (playbackOrigin === origin) {
    const seconds = ((performance.now() - origin) / 1000) % state.timeline.duration;
    showTime(seconds);
    syncSound(seconds);
    picture ??= redraw(true).finally(() => (picture = null));
    await new Promise(requestAnimationFrame);
  }
}

// Plays the film if it is paused, and pauses it if it is playing.
export function togglePlaying() {
  if (state.isPlaying) pause();
  else if (state.timeline) play();
}

function pause() {
  if (state.isPlaying) setTime(round(state.time ?? 0, 2));
}

// Pauses when the film goes out of sight: behind the gallery, a dialog or another browser tab.
function pauseWhenCovered() {
  const check = () => {
    if (document.hidden || byId("studio").hidden || document.querySelector("dialog[open]")) pause();
  };
  document.addEventListener("visibilitychange", check);
  const observer = new MutationObserver(check);
  for (const node of document.querySelectorAll("#studio, dialog")) observer.observe(node, {attributeFilter: ["hidden", "open"]});
}

// On the time slider, an arrow key moves by a tenth of a second, or with Shift by a whole one.
function handleSliderKey(event) {
  const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
  if (direction) setTime(clamp((state.time ?? 0) + direction * (event.shiftKey ? 1 : 0.1), 0, state.timeline.duration), true);
  else if (event.key === " ") togglePlaying();
  else return;
  event.preventDefault();
}

// Shows the timeline only for a film, and keeps the playhead inside that film. If the shot in focus
// was showing, it goes on showing when its length changes.
function fitToScene() {
  const {timeline, time} = state;
  const wasShowingFocus = shownShotName && shownShotName === timeline?.shots[shotOfPath(state.focus)]?.name;
  byId("timeline").hidden = !timeline;
  byId("scrub").max = timeline?.duration ?? 0;
  if (!timeline) stopPlaying();
  showTime(timeline && time !== null ? Math.min(time, timeline.duration) : null);
  if (wasShowingFocus && !state.isPlaying) showShotInFocus();
}

// Moves the playhead into the shot that is in focus, so that the user can see what they edit.
function showShotInFocus() {
  const index = shotOfPath(state.focus);
  const shot = state.timeline?.shots[index];
  if (shot && shotAt(state.time) !== index) setTime(shot.start + shot.dissolve);
}

// Wires up the time slider, and the Play and Still buttons.
export function setUpPlayback() {
  const reloadSoundSoon = debounced(() => {
    if (state.isPlaying && state.timeline.hasSound) loadSound();
  }, 600);
  document.body.append(audio);
  on("scene", fitToScene);
  on("scene", reloadSoundSoon);
  on("focus", showShotInFocus);
  on("no picture", stopPlaying);
  pauseWhenCovered();
  byId("scrub").onkeydown = handleSliderKey;
  byId("play").onclick = togglePlaying;
  byId("still").onclick = () => setTime(null);
  byId("scrub").oninput = (event) => setTime(Number(event.target.value), true);
}
