# Made by render 0.2.0
version: 1
simulation:
  kind: route
  board:
    kind: spiral
    size: none
    first: 1
  file: FOLDER/route.txt
  labels: none
  cells: none
  columns: auto
canvas:
  background: "#0b0d17"
  margin: 0.1
  clip: circle
  grain: none
camera:
  center: auto
  span: auto
  rotate: 0
reveal: 100%
trail: none
layers:
  - mark: cells
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    where: data > 2
    color:
      by: data
      center: [0, 0]
      p: 2
      wave: none
      domain: auto
      at: start
      steps: 3
      hue: none
      saturation: 1
      value: 1
      palette: ["#264653", "#2a9d8f", "#e76f51"]
    width: 1
    of: board
    shades: auto
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, vector: false}  # unused
  - mark: fill
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: "#ffffff60"
    inside: even-odd
    curve: 0.5
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, smooth: 0}  # unused
  - mark: path
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: "#ffffff"
    width: 0.08
    of: moves
    arrow: false
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
  - mark: dots
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    where: prime(label)
    color: "#ffd700"
    width: 0.5
    at: all
    shape: diamond
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, of: visited}  # unused
data: FOLDER/data.csv
animation: none
outputs:
  - format: png
    name: null
    size: 120
    dpi: 300
    bleed: 0
    time: none
    <<: {crop_marks: false, scale: 1, plates: {}}  # unused
<<: {seed: 0, panels: [], layout: auto, overlay: [], shots: [], sound: [], edition: none}  # unused
