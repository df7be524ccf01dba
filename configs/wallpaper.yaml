# One tile of a seamless repeat. A zebra's walk runs off each edge and comes in at the other.
version: 1
simulation: {kind: walk, piece: zebra, limit: 230}
symmetry: {copies: 4, mirror: true, wedge: true}
canvas: {background: "#f5eedd", wrap: true, grain: 0.15}
camera: {span: 16}
layers:
  - mark: fill
    name: glaze
    curve: 1
    color: {by: euclidean, palette: e0a030-d9772b-c2452d-1d3f7a-2a5a9a-6fa8b5-6fa8b5}
  - {mark: path, name: outline, curve: 1, width: 0.06, color: "#16284f"}
outputs: [{format: png, size: 3000}]
