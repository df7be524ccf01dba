# Four knights take turns, and each goes where most squares around are already used.
version: 1
simulation:
  rank: -seen
  limit: 6000
  walkers:
    - {name: amber, color: "#f0b43c"}
    - {name: ivory, color: "#f2efe6"}
    - {name: coral, color: "#ef5d4a"}
    - {name: teal, color: "#2f9e9f"}
canvas: {background: "#12141f", margin: 7%}
layers: [{mark: path, width: 0.3, smooth: 0.7}]
outputs: [{format: png, size: 4320}]
