# render collatz.yaml --plugin collatz.py
# The king stands on 511 squares, and is trapped on 6619.
simulation: {kind: walk, piece: king, rank: collatz(label)}
canvas: {background: "#0b0d17"}
layers:
  - {mark: cells, of: board, width: 0.88, color: {by: collatz(label), palette: magma}, opacity: 0.6}
  - {mark: path, width: 0.3, color: white}
  - {mark: dots, at: [start, end], width: 1.2, color: white}
outputs:
  - {format: png, size: 1600}
  - {format: bfile, name: b364247}
