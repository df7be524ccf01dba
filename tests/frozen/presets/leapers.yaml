# A table of leapers: each walks the spiral until it is trapped.
version: 1
simulation: {kind: walk}
canvas: {margin: 12%}
layers:
  - mark: path
    width: 0.14
    color: {by: step, palette: night}
  - {mark: text, size: 3.6%, text: "{moves} moves, trapped on {last}"}
sweep:
  simulation.piece: [knight, camel, giraffe, [1, 5], zebra, [2, 5], antelope, [3, 5]]
sheet: {columns: 4}
outputs:
  - {format: png, size: 2160}
