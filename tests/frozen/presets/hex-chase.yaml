# On hexagons, three factions each avoid just one other, and chase each other round.
simulation:
  kind: factions
  board: hex
  window: 241
  factions:
    - {name: rose, avoids: [blue], color: "#e8386d"}
    - {name: cream, avoids: [rose], color: "#f6d69a"}
    - {name: blue, avoids: [cream], color: "#2b5fd9"}
canvas: {background: "#0b0d17", margin: 7%}
