# The walk as one closed line, filled by the even-odd rule, in two blocks of ink.
version: 1
simulation: {kind: walk, limit: 520}
canvas: {background: "#eee4cc", margin: 6%, grain: 0.3}
layers:
  - {mark: dots, name: sun, at: start, width: 13, color: "#d9462a"}
  - {mark: fill, color: "#1b1713", blend: multiply}
outputs: [{format: png, size: A2}]
