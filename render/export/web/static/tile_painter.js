// The worker that paints exact squares into tiles, so that the page's own frames never wait for it.
//
// A message {panel, owners, colours, margin, isHexagonal} tells it about a panel. It answers a message
// {panel, mesh} with that panel's number and a tile, as a TileLayer takes it.

import {nearestHexagon} from "./hexagons.js";
import {IMAGE_SIDE, MESH_SIDE, MESH_STEP} from "./mesh.js";
import {Owners} from "./owners.js";
import {Texels, meanColour} from "./texels.js";

const SAMPLES_ACROSS = 3;

const panels = new Map();

onmessage = async ({data: {panel, mesh, owners, colours, margin, isHexagonal}}) => {
  if (!mesh) return panels.set(panel, {texels: new Texels(new Owners(owners), colours, margin), isHexagonal});
  const tile = await paintTile(panels.get(panel), mesh);
  postMessage({panel, tile}, tile.image ? [tile.image] : []);
};

async function paintTile({texels, isHexagonal}, mesh) {
  const sampler = await makeSampler(texels, mesh, isHexagonal);
  if (sampler === 0) return {};
  if (typeof sampler === "number") {
    return {colour: `rgb(${[0, 8, 16].map((shift) => (sampler >> shift) & 255)})`, isOpaque: true};
  }
  const pixels = paintPixels(sampler);
  return {image: await createImageBitmap(pixels), isOpaque: !new Int32Array(pixels.data.buffer).includes(0)};
}

// Resolves to a function that gives the colour at any point of the image, or to the colour itself if
// there is only one. It reads texels no smaller than a pixel, so that none can hide inside one.
async function makeSampler(texels, {a, b, cellsPerPixel}, isHexagonal) {
  const level = Math.max(0, Math.ceil(Math.log2(cellsPerPixel) - 0.1));
  const toTexels = (cells) => (cells + 0.5) / 2 ** level;
  const [left, bottom] = [a, b].map((axis) => Math.floor(toTexels(Math.min(...axis))) - 1);
  const [right, top] = [a, b].map((axis) => Math.ceil(toTexels(Math.max(...axis))) + 1);
  const colours = await texels.read(level, [left, bottom, right, top]);
  const first = colours[0];
  if (colours.every((colour) => colour === first)) return first;
  const width = right - left;
  const across = a.map((cells) => toTexels(cells) - left);
  const up = b.map((cells) => toTexels(cells) - bottom);
  const hasHexagons = isHexagonal && level === 0;
  return (x, y) => {
    const column = Math.min((x / MESH_STEP) | 0, MESH_SIDE - 2);
    const row = Math.min((y / MESH_STEP) | 0, MESH_SIDE - 2);
    const s = x / MESH_STEP - column;
    const t = y / MESH_STEP - row;
    const at = row * MESH_SIDE + column;
    const u = bilinear(across, at, s, t);
    const v = bilinear(up, at, s, t);
    if (!hasHexagons) return colours[(v | 0) * width + (u | 0)];
    const hexagon = nearestHexagon(u - 0.5, v - 0.5);
    return colours[hexagon[1] * width + hexagon[0]];
  };
}

function bilinear(mesh, at, s, t) {
  const above = mesh[at] + s * (mesh[at + 1] - mesh[at]);
  const below = mesh[at + MESH_SIDE] + s * (mesh[at + MESH_SIDE + 1] - mesh[at + MESH_SIDE]);
  return above + t * (below - above);
}

// A pixel whose four corners have one colour gets that colour. Any other is sampled on a grid.
function paintPixels(colourAt) {
  const stride = IMAGE_SIDE + 1;
  const corners = new Int32Array(stride ** 2);
  for (let y = 0, at = 0; y < stride; y++) {
    for (let x = 0; x < stride; x++) corners[at++] = colourAt(x, y);
  }
  const image = new ImageData(IMAGE_SIDE, IMAGE_SIDE);
  const pixels = new Int32Array(image.data.buffer);
  const samples = new Int32Array(SAMPLES_ACROSS ** 2);
  for (let y = 0; y < IMAGE_SIDE; y++) {
    for (let x = 0, at = y * stride; x < IMAGE_SIDE; x++, at++) {
      const corner = corners[at];
      const isFlat = corner === corners[at + 1] && corner === corners[at + stride] && corner === corners[at + stride + 1];
      pixels[y * IMAGE_SIDE + x] = isFlat ? corner : sampledColour(colourAt, x, y, samples);
    }
  }
  return image;
}

// Returns the mean colour in one pixel, or 0 if any of it has none. `samples` is room to work in.
function sampledColour(colourAt, x, y, samples) {
  for (let row = 0, at = 0; row < SAMPLES_ACROSS; row++) {
    for (let column = 0; column < SAMPLES_ACROSS; column++) {
      const colour = colourAt(x + (column + 0.5) / SAMPLES_ACROSS, y + (row + 0.5) / SAMPLES_ACROSS);
      if (!colour) return 0;
      samples[at++] = colour;
    }
  }
  return meanColour(samples);
}
