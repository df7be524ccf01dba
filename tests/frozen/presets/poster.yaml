# An A2 gallery print of the trapped knight, in ink on paper.
version: 1
simulation: walk
canvas: {background: "#f4efe4"}
camera: {center: [-0.5, -7.5], span: 73}   # lifts the path, to leave room for the words
layers:
  - mark: path
    width: 0.17
    color: {by: euclidean, wave: {length: 27, phase: 0.72}, palette: paper, at: along}
  - {mark: dots, name: rings, at: [start, end], width: 1.25, color: "#f4efe4"}
  - {mark: dots, at: [start, end], width: 0.8, color: "#16264d"}
  - {mark: text, name: title, text: THE TRAPPED KNIGHT, position: [0.5, 0.19],
     size: 3.1%, spacing: 0.42, color: "#16264d"}
  - mark: text
    name: caption
    text: |
      A knight always jumps to the lowest square that it has not visited.
      After {moves} moves it stands on {last}, with nowhere left to go.
    position: [0.5, 0.143]
    size: 1.3%
    spacing: 0.03
    color: "#4a5470"
  - {mark: text, name: edition, text: "OEIS A316667   ·   EDITION 1 OF 25", position: [0.5, 0.065],
     size: 0.9%, spacing: 0.25, color: "#c8402b"}
outputs:
  - {format: pdf, size: A2, bleed: 3mm}
  - {format: png, size: A2}
