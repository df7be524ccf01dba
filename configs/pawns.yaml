# Four armies of pawns, each with a spiral of its own, piece together a quilt.
version: 1
simulation:
  kind: factions
  window: 161
  factions:                 # a pawn attacks the two squares diagonally ahead of it
    - {name: east, piece: {moves: [[1, 1], [1, -1]]}, rotate: 270deg, mirror: true, color: "#16264d"}
    - {name: north, piece: {moves: [[1, 1], [-1, 1]]}, rotate: 90deg, color: "#d9482f"}
    - {name: ally, piece: {moves: [[1, 1], [-1, 1]]}, rotate: 270deg, color: "#2a8296"}
    - {name: south, piece: {moves: [[1, -1], [-1, -1]]}, rotate: 180deg, mirror: true,
       color: "#f0b545"}
canvas: {background: "#f4efe4", margin: {left: 7%, right: 7%, top: 7%, bottom: 17%}}
layers:
  - cells
  - {mark: text, name: title, text: Four Armies of Pawns, font: serif, size: 2.6%,
     position: [0.5, 0.098], color: "#16264d"}
  - {mark: text, name: caption, font: serif, italic: true, size: 1.25%, position: [0.5, 0.062],
     color: "#3a4462",
     text: "Each follows its own spiral, and takes the first square that no rival attacks."}
outputs: [{format: png, size: 50x55cm}]
