# The knight's twelve squares on a 5 × 5 board, from 1 to the trap on 14.
version: 1
simulation: {kind: walk, board: {size: 5}}
canvas: {background: "#f4efe4", margin: 8%}
layers:
  - {mark: cells, of: board}
  - mark: path
    width: 0.05
    color: &order {by: step, palette: paper, at: along}
  - {mark: dots, width: 0.5, color: *order}
  - {mark: labels, size: 0.22}
outputs:
  - {format: png, size: 2160}
