# The knight's first few hundred moves, woven over and under each other.
version: 1
simulation: walk
canvas: {background: "#14101f"}
camera: {span: 16}
layers:
  - mark: path
    curve: 1
    width: 0.3
    casing: 0.11
    color: {by: euclidean, domain: [0, 13], palette: night, at: along}
outputs: [{format: png, size: A2}]
