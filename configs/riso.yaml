# For a risograph: two inks, each on its own plate, and a third colour where they cross.
version: 1
simulation: walk
canvas: {background: "#f7f2e6", margin: {top: 8%, left: 8%, right: 8%, bottom: 26%}}
layers:
  - {mark: fill, color: "#ff48b0", smooth: 1}
  - {mark: path, color: "#0078bf", width: 0.17, blend: multiply}
  - {mark: text, name: title, text: NO WAY OUT, weight: bold, size: 10.5%, color: "#0078bf"}
  - {mark: text, below: title, text: "one knight, {moves:,} moves", weight: bold, size: 3.4%,
     spacing: 0.1, color: "#ff48b0"}
outputs:
  - {format: png, size: A3}
  - {format: pdf, size: A3, crop_marks: true, plates: {pink: "#ff48b0", blue: "#0078bf"}}
