# A search of 500 random armies of three. The twelve with the most structure are drawn.
version: 1
simulation:
  kind: factions
  board: {size: 385}
  factions:
    - {name: ink, color: "#16264d"}
    - {name: rust, color: "#c8402b"}
    - {name: gold, color: "#e2a33b"}
canvas: {background: "#f4efe4", margin: 5%}
sweep:
  simulation.factions.ink.piece.0: [0, 1, 2]
  simulation.factions.ink.piece.1: [0, 1, 2, 3, 4]
  simulation.factions.rust.piece.0: [0, 1, 2]
  simulation.factions.rust.piece.1: [0, 1, 2, 3, 4]
  simulation.factions.gold.piece.0: [0, 1, 2]
  simulation.factions.gold.piece.1: [0, 1, 2, 3, 4]
sample: 500
sort: complexity
top: 12
sheet: {columns: 4}
outputs: [{format: png, size: 1712}]
