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
  allow: label % 7
  rank: [not prime(label), exits]
  backtrack: false
  limit: 90
  blocked: [12]
  walkers:
    - piece: knight
      start: 1
      choose: lowest
      allow: label % 7
      rank: [not prime(label), exits]
      reach: 100
      jump: false
      name: orange
      color: "#ffa500"
    - piece: king
      start: 2
      choose: lowest
      allow: label % 7
      rank: [random]
      reach: 100
      jump: false
      name: cyan
      color: "#00ffff"
  <<: {reach: 100, jump: false, visits: 1}  # unused
canvas:
  background: "#040308"
  margin: 0.1
  clip: none
  grain:
    amount: 0.2
    size: 0.02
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
    blend: screen
    glow:
      radius: 0.6
      strength: 1
    color:
      by: walker
      center: [0, 0]
      p: 2
      wave: none
      domain: auto
      at: start
      steps: none
      hue: none
      saturation: 1
      value: 1
      palette: auto
    width: 0.15
    of: moves
    arrow: false
    smooth: 0.3
    curve: 1
    taper: 8
    casing: 0.05
    <<: {from: start, until: end, fade: 0, where: all}  # unused
seed: 4
animation: none
outputs:
  - format: png
    name: null
    size: 4320
    dpi: 300
    bleed: 0
    time: none
    <<: {crop_marks: false, scale: 1, plates: {}}  # unused
<<: {data: none, panels: [], layout: auto, overlay: [], shots: [], sound: [], edition: none}  # unused
