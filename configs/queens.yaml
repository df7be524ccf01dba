# Each square takes the least number that a queen on it cannot see. The low numbers form eight rays.
version: 1
simulation: {kind: colouring, piece: queen, window: 401}
canvas: {background: "#f4efe4", margin: {left: 7%, right: 7%, top: 7%, bottom: 48.4%}}
layers:
  - mark: cells
    color: {by: value, palette: fff3d6-f0b545-2a8296-16264d-0b0d17-8a2230-f0623c}
  - {mark: text, name: title, text: A Spiral of Queens, font: serif, position: [0.5, 0.235],
     size: 5%, color: "#16264d"}
  - mark: text
    name: caption
    text: >-
      Outwards along a spiral, each of {squares:,} squares takes the least number that is not yet
      in its row, its column or its diagonals. They need {colours:,} numbers in all.
    position: [0.5, 0.175]
    font: serif
    size: 1.55%
    width: 58%
    align: center
    color: "#3a4462"
  - {mark: legend, position: [0.5, 0.115], font: serif, size: 1.25%, color: "#3a4462"}
  - {mark: text, name: entry, text: OEIS A274641, position: [0.5, 0.058], size: 0.9%,
     spacing: 0.25, color: "#8a2230"}
outputs: [{format: png, size: A2}, {format: pdf, size: A2}]
