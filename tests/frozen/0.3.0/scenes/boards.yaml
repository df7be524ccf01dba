# One-way pieces, cycles, new boards and a colouring, in panels.
version: 1
layout: {columns: 2}
panels:
  - simulation: {piece: {cycle: [knight, zebra]}, board: hilbert, rank: crosses, limit: 60}
  - simulation:
      kind: factions
      board: {size: 15}
      factions: [{piece: {moves: [[1, 1], [-1, 1]]}}, {piece: knight, rotate: 0.25, mirror: true}]
  - simulation:
      board: {kind: custom, label: "x + 21 * y", where: euclidean < 8, size: 21}
      allow: times_at(x + 1, y) == 0
    add_layers: [{mark: dots, width: 0.4, color: gold}]
  - simulation: {kind: colouring, piece: queen, window: 15}
