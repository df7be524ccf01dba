# The knight's first 6,000 moves on hexagons, coloured by the way each one points.
simulation: {kind: walk, board: hex, limit: 6000}
layers:
  - mark: path
    width: 0.24
    color:
      by: direction
      palette: ["#2b5fd9", "#27c4c4", "#f6e7b4", "#ff9a3c", "#e8386d", "#7d4fe0", "#2b5fd9"]
