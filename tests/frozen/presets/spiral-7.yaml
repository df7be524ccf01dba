# The numbered spiral on a 7 × 7 board.
version: 1
simulation: {kind: walk, board: {size: 7}}
canvas: {background: "#f4efe4", margin: 8%}
layers:
  - mark: cells
    of: board
    width: 0.94
    color: {by: label, palette: ["#f3cf7a", "#8fc1b5", "#1f6f8b", "#16264d"]}
  - {mark: labels, size: 0.36}
outputs:
  - {format: png, size: 2160}
