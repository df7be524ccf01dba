// The film of an animated scene, and the button that switches to it and back.

import {fromBase64} from "./columns.js";
import {byId} from "./readout.js";

function loadFilm(video, film) {
  video.src = URL.createObjectURL(new Blob([fromBase64(film.video)], {type: film.type}));
  video.loop = film.loops;
  if (!film.captions.length) return;
  // The frames show the captions already, so the track is there for whoever turns it on.
  const track = video.addTextTrack("captions", "Captions");
  for (const [start, end, words] of film.captions) {
    track.addCue(new VTTCue(start, end, words.replaceAll("&", "&amp;").replaceAll("<", "&lt;")));
  }
}

export function setUpFilm(film) {
  const video = byId("film");
  const button = byId("switch");
  button.hidden = false;
  button.onclick = () => {
    const showsFilm = document.body.classList.toggle("showing-film");
    byId("switch-words").textContent = showsFilm ? "Picture" : "Film";
    if (!showsFilm) return video.pause();
    if (!video.src) loadFilm(video, film);
    // If the browser refuses to start it, the reader has the film's own controls.
    video.play().catch(() => {});
  };
}
