# Rules, walkers, curves, glow and grain.
version: 1
seed: 4
simulation:
  kind: walk
  limit: 90
  allow: label % 7
  rank: [not prime(label), exits]
  blocked: [12]
  walkers: [{name: orange}, {name: cyan, piece: king, start: 2, rank: random}]
canvas: {background: "#040308", grain: {amount: 0.2, size: 2%}}
layers:
  - {mark: path, curve: 1, smooth: 0.3, taper: 8, casing: 0.05, width: 0.15, glow: 0.6, blend: screen}
