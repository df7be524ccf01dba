# Giraffes, dromedaries and camels on a trillion squares, still founding new regions near the edge.
version: 1
simulation:
  kind: factions
  window: 1000001
  factions:
    - {name: giraffe, piece: giraffe, color: "#14263c"}
    - {name: dromedary, piece: dromedary, color: "#c8502d"}
    - {name: camel, piece: camel, color: "#e6b865"}
canvas: {background: "#f4efe4", margin: {top: 8%, left: 8%, right: 8%, bottom: 49.4%}}
layers:
  - cells
  - {mark: scale, position: [0.5, 0.318], length: 10%, font: serif, italic: true, size: 1%,
     color: "#4a4850"}
  - {mark: text, name: title, text: A TRILLION SQUARES, position: [0.5, 0.235], size: 3.4%,
     spacing: 0.42, color: "#14263c"}
  - {mark: text, name: caption, position: [0.5, 0.17], font: serif, size: 1.6%, color: "#4a4850",
     text: "Three herds take turns along a spiral that is {size:,} squares across.\n\
     Each animal takes the first empty square that no other herd attacks.\n\
     Nothing is random, and nobody drew the borders."}
  - {mark: text, name: giraffes, text: "{giraffe:,} GIRAFFES", position: [0.22, 0.075],
     size: 1%, spacing: 0.2, color: "#14263c"}
  - {mark: text, name: dromedaries, text: "{dromedary:,} DROMEDARIES", position: [0.5, 0.075],
     size: 1%, spacing: 0.2, color: "#c8502d"}
  - {mark: text, name: camels, text: "{camel:,} CAMELS", position: [0.78, 0.075],
     size: 1%, spacing: 0.2, color: "#a87a24"}
outputs: [{format: png, size: A2}]
