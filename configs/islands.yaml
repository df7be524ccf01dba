# Red and black as a map: the continents hatched, and the islands outlined and picked out.
version: 1
simulation:
  kind: factions
  board: {size: 399}
  factions: [{name: black, color: "#1d1d24"}, {name: red, color: "#c22f27"}]
canvas: {background: "#f4efe4", margin: 6%}
layers:
  - {mark: cells, name: shallows, where: island <= 30, opacity: 0.3}
  - mark: regions
    name: continents
    where: island >= 450
    hatch: {spacing: 2.5, width: 0.95}
    outline: {color: {by: faction}, width: 0.25}
  - mark: regions
    name: islands
    where: 30 < island < 450
    round: 0.5
    outline: {color: "#1d1d24", width: 0.45}
outputs: [{format: png, size: A2}]
