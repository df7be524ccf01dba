# Three armies that break like glass: number 106 of the search in the preset armies.
version: 1
simulation:
  kind: factions
  board: {size: 385}
  factions:
    - {name: ink, piece: dromedary, color: "#16264d"}
    - {name: rust, piece: giraffe, color: "#c8402b"}
    - {name: gold, piece: ferz, color: "#e2a33b"}
canvas: {background: "#f4efe4", margin: 1/12}
outputs: [{format: png, size: 4620}]   # 10 pixels a square
