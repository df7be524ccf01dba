// Draws each sound's waveform on its block, from the peaks that the server measures.

import {coalesced, debounced, svgElement} from "./dom.js";
import {showNotes} from "./messages.js";
import {ask} from "./server.js";
import {state} from "./state.js";
import {blockOf} from "./timeline_blocks.js";
import {items} from "./timeline_items.js";

// The timeline's `soundVersion` that the waveforms are of, and the last reason for having none.
let drawnVersion = "";
let lastProblem = "";

// The height is the square root of the peak, so that a quiet sound still has a shape.
function waveform(peaks) {
  const heights = peaks.map((peak) => Math.max(0.03, Math.sqrt(peak)).toFixed(2));
  const side = (sign) => heights.map((height, index) => `${index + 0.5},${sign * height}`);
  const outline = svgElement("polygon", {points: [...side(1), ...side(-1).reverse()].join(" ")});
  return svgElement("svg", {viewBox: `0 -1 ${peaks.length} 2`, preserveAspectRatio: "none", "aria-hidden": true}, outline);
}

const fetchWaveforms = coalesced(async () => {
  const version = state.timeline?.soundVersion;
  if (!version || version === drawnVersion || state.validText === null) return;
  const sounds = items.filter(({kind}) => kind === "sound").map((item) => [blockOf(item), item.order]);
  const {peaks} = await ask("waveforms", {text: state.validText}).catch((refusal) => {
    if (refusal.message !== lastProblem) showNotes([`The sounds have no waveforms: ${refusal.fullMessage}`]);
    lastProblem = refusal.message;
    return {};
  });
  drawnVersion = version;
  if (peaks) lastProblem = "";
  for (const [block, order] of sounds) {
    block.querySelector("svg")?.remove();
    if (peaks) block.prepend(waveform(peaks[order]));
  }
});

const fetchSoon = debounced(fetchWaveforms, 400);

// Redraws the waveforms if the sound has changed. It waits for a rest, and so never slows a drag.
export function updateWaveforms() {
  const isUndrawn = (item) => item.kind === "sound" && !blockOf(item).querySelector("svg");
  if (items.some(isUndrawn) && !lastProblem) drawnVersion = "";
  fetchSoon();
}
