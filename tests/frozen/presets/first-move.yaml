# The knight on 1 and its eight choices. It takes the lowest, 10.
extends: spiral-arrow.yaml
reveal: 0
layers:
  - {mark: cells, name: board, of: board, shades: ["#fbf8f1", "#e2d8c3"]}
  - {mark: labels, size: 0.28}
  - {mark: cells, name: visited, color: "#f0c86e"}
  - {mark: labels, name: used, of: visited, at: corner, size: 0.4}
  - {mark: arrows, color: "#1f6f8b", chosen: "#d5301c"}
  - {mark: pieces, width: 0.56}
