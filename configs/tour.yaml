# A closed knight's tour, found by always going to the square with the fewest ways out.
version: 1
simulation: {board: {size: 8}, rank: exits, start: 4}
canvas: {background: "#f4efe4", margin: 10%}
layers:
  - {mark: cells, of: board, shades: ["#fbf8f1", "#e6dcc6"]}
  - {mark: path, width: 0.11, casing: 0.045, color: {by: step, palette: paper, at: along}}
  - {mark: dots, width: 0.2, color: {by: step, palette: paper}}
  - {mark: pieces, width: 0.62, color: "#15161f"}
outputs: [{format: png, size: 2160}]
