// The page's icons. Each is one stroked path on a square of 16 units.

import {svgElement} from "./dom.js";

const circle = (x, y, radius) => `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;
const FRAME = "M2.5 3.5h11v9h-11z";
const EYE = `M1.5 8Q8 0 14.5 8Q8 16 1.5 8z${circle(8, 8, 1.5)}`;

const PATHS = {
  // Marks. Any other, such as a user's own, gets `mark`.
  mark: "M8 2l1.8 4.2L14 8l-4.2 1.8L8 14l-1.8-4.2L2 8l4.2-1.8z",
  path: "M2 12l3-8 5 8 4-8",
  cells: "M2.5 2.5h11v11h-11zM8 2.5v11M2.5 8h11",
  dots: circle(4.5, 4.5, 1.5) + circle(11.5, 5.5, 1.5) + circle(7, 11.5, 1.5),
  fill: "M3 13l2-10 8 4-2 6zM5 11l5-5M8 12l4-4",
  regions: "M2.5 2.5h7v4h4v7h-8v-5h-3z",
  links: `${circle(4, 12, 1.5)}${circle(12, 4, 1.5)}M5 11l6-6`,
  labels: "M6.5 2.5l-1.5 11M11 2.5l-1.5 11M3 6h10.5M2.5 10H13",
  pieces: `${circle(8, 4.5, 2)}M7 6.5L4.5 13.5h7L9 6.5`,
  arrows: "M3 13L13 3M7 3h6v6",
  line: "M2.5 13Q4 4 13.5 3",
  axes: "M3 2v11h11M3 5h2M3 9h2M7 13v-2M11 13v-2",
  frames: "M2.5 2.5h11v11h-11zM6 6h4v4H6z",
  text: "M3 5V3h10v2M8 3v10M6 13h4",
  legend: "M2.5 3.5h2v2h-2zM7 4.5h7M2.5 10.5h2v2h-2zM7 11.5h7",
  scale: "M2 6v4h12V6M8 8v2",
  rule: "M2 8h12",
  image: `${FRAME}M2.5 11l3.5-4 3 3 2-1.5 2.5 2.5`,
  // The other rows.
  panels: `${FRAME}M8 3.5v9`,
  shots: `${FRAME}M6.5 6l3.5 2-3.5 2z`,
  game: "M4 13.5h8.5C12.5 7 11 3.5 7 2.5L3 7.5l1.5 1.5 3-1.5C7 10 4.5 10.5 4 13.5z",
  page: "M3.5 2h6l3 3v9h-9zM9.5 2v3h3",
  view: `${circle(7, 7, 4.5)}M10.5 10.5L14 14`,
  repeat: "M8 1.5v13M5.5 4v8h-4zM10.5 4v8h4z",
  film: `${FRAME}M5 3.5v9M11 3.5v9M2.5 8H5M11 8h2.5`,
  files: "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11",
  // Buttons.
  add: "M8 3v10M3 8h10",
  shown: EYE,
  hidden: `${EYE}M3 13.5l10-11`,
  duplicate: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
  remove: "M3 4.5h10M6 4.5v-2h4v2M4.5 4.5l.5 9h6l.5-9",
  reset: "M3 3v3.5h3.5M3.2 6.5A5 5 0 1 1 3.5 10.5",
};

// Makes an icon, which a screen reader skips.
export function icon(name) {
  const path = svgElement("path", {d: PATHS[name] ?? PATHS.mark});
  return svgElement("svg", {viewBox: "0 0 16 16", class: "icon", "aria-hidden": true}, path);
}
