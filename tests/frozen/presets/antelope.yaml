# The antelope, a (3, 4) leaper, weaves a four-pointed star.
simulation: {kind: walk, piece: antelope}
layers:
  - mark: path
    width: 0.1
    color: {by: euclidean, palette: ["#fff3d6", "#ffc857", "#ff6b3d", "#e8386d", "#7d4fe0"], at: along}
