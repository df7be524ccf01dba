# A route and data from tables, a palette file, a fill and `where`.
version: 1
simulation: {kind: route, file: route.txt}
data: data.csv
canvas: {clip: circle}
layers:
  - {mark: cells, of: board, where: data > 2, color: {by: data, palette: sea.gpl, steps: 3}}
  - {mark: fill, color: "#ffffff60", curve: 0.5}
  - {mark: path, width: 0.08, color: white}
  - {mark: dots, where: prime(label), shape: diamond, width: 0.5, color: gold}
