# A (4, 5) leaper runs off along one diagonal, like a comet.
simulation: {kind: walk, piece: [4, 5]}
canvas: {background: "#f4efe4"}
layers:
  - mark: path
    width: 0.11
    color: {by: step, palette: paper}
