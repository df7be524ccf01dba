version: 1
simulation:
  kind: walk
  board:
    kind: spiral
    size: none
    first: 1
  piece: knight
  start: 1
  choose: lowest
  backtrack: false
  limit: 2000000
canvas:
  background: "#0b0d17"
  margin: 0.1
camera:
  center: auto
  span: auto
  rotate: 0
reveal: 100%
trail: none
layers:
  - mark: path
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color:
      by: manhattan
      center: [0, 0]
      p: 2
      wave:
        length: auto
        phase: 0
      domain: auto
      at: along
      hue: none
      saturation: 1
      value: 1
      palette: auto
    width: 0.26
    of: moves
    arrow: false
animation: none
outputs:
  - format: png
    name: null
    size: 1080
    dpi: 300
    bleed: 0
    time: none
sweep:
  layers.path.color.by: [manhattan, euclidean, chebyshev, step]
  layers.path.color.palette: [night, classic, ember, glacier, viridis, wheel]
sheet: true
