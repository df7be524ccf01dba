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
  background: "#fbf9f4"
  margin: 0.12
camera:
  center: auto
  span: auto
  rotate: 0
reveal: 100%
trail: none
layers:
  - mark: axes
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: auto
    names: [x, y]
    grid: true
    size: 0.017
    font: auto
  - mark: path
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color:
      by: step
      center: [0, 0]
      p: 2
      wave: none
      domain: auto
      at: start
      hue: none
      saturation: 1
      value: 1
      palette: ["#16264d", "#1f6f8b", "#5fa89a", "#d9a441"]
    width: 0.11
    of: moves
    arrow: false
  - mark: dots
    name: rings
    opacity: 1
    reveal: auto
    trail: auto
    color: "#fbf9f4"
    width: 1.9
    at: [start, end]
  - mark: dots
    name: start
    opacity: 1
    reveal: auto
    trail: auto
    color: "#16264d"
    width: 1.3
    at: [start]
  - mark: dots
    name: trap
    opacity: 1
    reveal: auto
    trail: auto
    color: "#d5301c"
    width: 1.3
    at: [end]
  - mark: text
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    text: Trapped on square {last} after {moves} moves
    color: auto
    size: 0.027999999999999997
    position: top
    align: auto
    spacing: 0
    font: auto
animation: none
outputs:
  - format: png
    name: null
    size: 2160
    dpi: 300
    bleed: 0
    time: none
