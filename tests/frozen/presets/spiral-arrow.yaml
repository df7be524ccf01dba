# A 9 × 9 board, with an arrow along its numbering from 1 to 81.
version: 1
simulation: {kind: walk, board: {size: 9}}
canvas: {background: "#f4efe4", margin: 8%}
layers:
  - {mark: cells, of: board, shades: ["#fbf8f1", "#e2d8c3"]}
  - {mark: path, of: spiral, width: 0.16, color: "#1d5fd6", opacity: 30%}
  - {mark: labels}
outputs:
  - {format: png, size: 2160}
