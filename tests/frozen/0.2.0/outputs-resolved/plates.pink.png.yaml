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
  - mark: cells
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: "#ff48b0"
    width: 1
    of: visited
    shades: auto
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, where: all, vector: false}  # unused
  - mark: path
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    blend: multiply
    color: "#0078bf"
    width: 0.28
    of: moves
    arrow: false
    <<: {glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
animation: none
outputs:
  - format: png
    name: null
    size: 120
    dpi: 300
    bleed: 0
    time: none
    plates:
      pink: "#ff48b0"
      blue: "#0078bf"
    <<: {crop_marks: false, scale: 1}  # unused
<<: {seed: 0, data: none, panels: [], layout: auto, overlay: [], shots: [], sound: [], edition: none}  # unused
