# Along Hilbert's curve, each square takes the least number that a bishop on it cannot see.
version: 1
simulation:
  kind: colouring
  piece: bishop
  board: {kind: hilbert, size: 512}
canvas: {background: "#f4efe4", margin: {left: 7%, right: 7%, top: 7%, bottom: 17%}}
layers:
  - mark: cells
    color: {by: value, palette: 0d1330-1c3f73-2a8296-e9d9b0-f0a93a-d9482f-6b1f2a}
  - {mark: text, name: title, text: Bishops on Hilbert’s Curve, font: serif, size: 2.6%,
     position: [0.5, 0.098], color: "#16264d"}
  - {mark: text, name: caption, font: serif, italic: true, size: 1.25%, position: [0.5, 0.062],
     color: "#3a4462",
     text: "Each of {squares:,} squares in turn takes the least number that is not yet on its diagonals."}
outputs: [{format: png, size: 50x55cm}]
