# A wandering knight in a kaleidoscope, as enamel poured between gold wires.
version: 1
simulation: {kind: walk, rank: random + euclidean / 3, backtrack: true, limit: 2500}
symmetry: {copies: 12, mirror: true, wedge: true}
canvas: {background: "#14112e"}
camera: {span: 28}
layers:
  - mark: fill
    name: enamel
    curve: 1
    color:
      by: euclidean
      domain: [0, 20]
      palette: f6c453-f08a2c-d3352f-7a2a8f-2450b8-12a0a0-f0c040-e2572b-a81d4a
  - {mark: path, name: wire, curve: 1, width: 0.06, color: "#f3d68f"}
outputs: [{format: png, size: 6000}]
