# Release 0.2.0 made decimals.png from this. Its recipe stores the table with semicolons.
data: {1: 950, 2: 1.125}
canvas: {background: black}
camera: {span: 3, center: [0, 0]}
layers: [{mark: cells, of: board, color: red, where: data < 2}]
outputs: [{format: png, size: 30}]
