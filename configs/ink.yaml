# The trapped knight as handwriting, with a broad nib on rough paper.
version: 1
simulation: walk
canvas: {background: "#f2ede0", margin: 7%, grain: 0.22}
layers:
  - mark: path
    smooth: 0.9
    curve: 1
    taper: 12
    color: "#15161f"
    width: {by: direction, wave: {length: 0.5}, range: [0.025, 0.3], at: along}
  - {mark: dots, at: end, width: 1.1, color: "#c8372a", blend: multiply}
outputs: [{format: png, size: A2}]
