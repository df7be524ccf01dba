# Red and black knights on 499 × 499 squares: noise, then islands, then order.
version: 1
simulation:
  kind: factions
  board: {size: 499}
  factions:                 # a soft black and a deep red print better than the pure ones
    - {name: black, color: "#1d1d24"}
    - {name: red, color: "#c22f27"}
canvas: {background: "#f4efe4", margin: 10%}
outputs:
  - {format: png, size: 4990}   # 8 pixels a square, inside the margin
