# Made by render 0.2.0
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
  limit: 60
  <<: {allow: '1', rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
canvas:
  background: "#ffffff"
  margin: 0.1
  <<: {clip: none, grain: none}  # unused
camera:
  center: auto
  span: auto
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
      by: step
      center: [0, 0]
      p: 2
      wave: none
      domain: auto
      at: start
      steps: 3
      hue: none
      saturation: 1
      value: 1
      palette: paper
    width: 0.5mm
    of: moves
    arrow: false
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
animation: none
outputs:
  - format: svg
    name: null
    size: 60x60mm
    dpi: 300
    bleed: 0
    time: none
    pens: true
    pen: 0.5mm
    <<: {crop_marks: false, scale: 1}  # unused
<<: {seed: 0, data: none, panels: [], layout: auto, overlay: [], shots: [], sound: [], edition: none}  # unused
