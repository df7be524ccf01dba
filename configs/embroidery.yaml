# Each knight is stitched to those of its side that it guards.
version: 1
simulation:
  kind: factions
  board: {kind: hex, size: 47}
  factions: [{name: cream, color: "#f1e4c6"}, {name: coral, color: "#f0704f"}]
canvas: {background: "#17233f", margin: 5%, grain: 0.25}
layers:
  - mark: links
    width: 0.11
    opacity: {by: direction, wave: {length: 0.5}, range: [0.6, 1]}   # the sheen of a thread
  - {mark: dots, width: 0.3}
outputs: [{format: png, size: A2}]
