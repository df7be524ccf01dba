version: 1
simulation:
  kind: walk
  board:
    kind: spiral
    size: none
    first: 1
    where: data > 0.2
    label: none
  piece: knight
  start: 1
  choose: lowest
  rank: [exits]
  backtrack: true
  limit: 120
  <<: {allow: '1', reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
canvas:
  background: "#0b0d17"
  margin: 0.1
  wrap: half-drop
  <<: {clip: none, grain: none}  # unused
camera:
  center: auto
  span: 16
  rotate: 0
  lens: none
symmetry:
  copies: 3
  center: [0, 0]
  mirror: true
  wedge: true
reveal: 100%
trail: none
layers:
  - mark: path
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: picture
    width:
      by: data
      center: [0, 0]
      p: 2
      wave: none
      domain: auto
      at: along
      steps: none
      range: [0.1, 0.5]
    of: moves
    arrow: false
    curve: 1
    <<: {label: '', hidden: false, blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, taper: 0, casing: 0}  # unused
data:
  span: 21
  center: [0, 0]
  font: auto
  image: FOLDER/sky.png
  text: null
  <<: {equalize: false, weight: auto, italic: auto}  # unused
animation: none
outputs:
  - format: png
    name: null
    size: 4320
    dpi: 300
    bleed: 0
    time: none
    <<: {crop_marks: false, scale: 1, plates: {}}  # unused
<<: {font: auto, seed: 0, panels: [], layout: auto, overlay: [], caption_style: {font: auto, size: auto, color: auto, background: "#101118f5", position: auto, <<: {weight: auto, italic: auto, markup: false, width: auto, padding: auto}}, shots: [], sound: [], edition: none}  # unused
