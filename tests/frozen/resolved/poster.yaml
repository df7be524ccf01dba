version: 1
simulation:
  kind: walk
  board:
    kind: spiral
    size: none
    first: 1
  piece: knight
  start: 1
  choose: lowest
  backtrack: false
  limit: 2000000
canvas:
  background: "#f4efe4"
  margin: 0.1
camera:
  center: [-0.5, -7.5]
  span: 73
  rotate: 0
reveal: 100%
trail: none
layers:
  - mark: path
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color:
      by: euclidean
      center: [0, 0]
      p: 2
      wave:
        length: 27
        phase: 0.72
      domain: auto
      at: along
      hue: none
      saturation: 1
      value: 1
      palette: paper
    width: 0.17
    of: moves
    arrow: false
  - mark: dots
    name: rings
    opacity: 1
    reveal: auto
    trail: auto
    color: "#f4efe4"
    width: 1.25
    at: [start, end]
  - mark: dots
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: "#16264d"
    width: 0.8
    at: [start, end]
  - mark: text
    name: title
    opacity: 1
    reveal: auto
    trail: auto
    text: THE TRAPPED KNIGHT
    color: "#16264d"
    size: 0.031
    position: [0.5, 0.19]
    align: auto
    spacing: 0.42
    font: auto
  - mark: text
    name: caption
    opacity: 1
    reveal: auto
    trail: auto
    text: "A knight always jumps to the lowest square that it has not visited.\nAfter {moves} moves it stands on {last}, with nowhere left to go.\n"
    color: "#4a5470"
    size: 0.013000000000000001
    position: [0.5, 0.143]
    align: auto
    spacing: 0.03
    font: auto
  - mark: text
    name: edition
    opacity: 1
    reveal: auto
    trail: auto
    text: OEIS A316667   ·   EDITION 1 OF 25
    color: "#c8402b"
    size: 0.009000000000000001
    position: [0.5, 0.065]
    align: auto
    spacing: 0.25
    font: auto
animation: none
outputs:
  - format: pdf
    name: null
    size: A2
    dpi: 300
    bleed: 3mm
    time: none
  - format: png
    name: null
    size: A2
    dpi: 300
    bleed: 0
    time: none
