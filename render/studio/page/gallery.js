// The presets, for a studio started with no scene.

import {ask, byId, element, request} from "./server.js";

// Resolves, once one is picked, to what the studio starts with.
export function pickPreset(presets) {
  const gallery = byId("gallery");
  gallery.hidden = false;
  return new Promise(async (resolve) => {
    const images = presets.map(({name, about}) => {
      const image = element("img", {alt: ""});
      const onclick = () => (gallery.hidden = true, resolve(ask("open", {preset: name})));
      byId("presets").append(element("button", {onclick, name}, image, name, element("small", {}, about)));
      return [name, image];
    });
    for (const [preset, image] of images) {
      if (gallery.hidden) return;
      image.src = URL.createObjectURL(await (await request("thumbnail", {preset})).blob());
    }
  });
}
