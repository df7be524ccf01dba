# 24 variants on one contact sheet: four fields by six palettes.
version: 1
simulation: walk
layers:
  - mark: path
    width: 0.26
    color: {by: manhattan, wave: {length: auto}, at: along}
sweep:
  layers.path.color.by: [manhattan, euclidean, chebyshev, step]
  layers.path.color.palette: [night, classic, ember, glacier, viridis, wheel]
sheet: true
outputs:
  - {format: png, size: 1080}
