# Three armies of knights, each keeping clear of the other two.
simulation:
  kind: factions
  window: 399
  factions:
    - {name: navy, color: "#16264d"}
    - {name: red, color: "#c8402b"}
    - {name: gold, color: "#d9a441"}
outputs:
  - {format: png, size: 3990}   # 8 pixels a square, inside the margin
