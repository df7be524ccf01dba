# A row of small boards: the knight on 6, then 9, then 4, with its path so far.
version: 1
simulation: {kind: walk, board: {size: 5}}
canvas: {background: "#f4efe4", margin: 5%}
layers:
  - {mark: cells, of: board, shades: ["#fbf8f1", "#e2d8c3"]}
  - {mark: path, width: 0.06, color: "#c8402b"}
  - {mark: dots, width: 0.18, color: "#c8402b"}
  - {mark: labels, at: corner, size: 0.36}
  - {mark: pieces, width: 0.62}
sweep:
  reveal: [3, 4, 5]
sheet: {columns: 3}
outputs:
  - {format: png, size: 1080}
