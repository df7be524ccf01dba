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
  background: "#0b0d17"
  margin: 0.1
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
      by: manhattan
      center: [0, 0]
      p: 2
      wave:
        length: 36.666666666666664
        phase: 0
      domain: auto
      at: start
      hue: [0.05, 0.65]
      saturation: 1
      value: 1
      palette: auto
    width: 0.28
    of: moves
    arrow: false
animation:
  duration: 6
  loop: true
  hold: 0
  tracks:
    layers.path.color.wave.phase:
      values: [0, 1]
      ease: linear
outputs:
  - format: png
    name: null
    size: 4320
    dpi: 300
    bleed: 0
    time: none
  - format: mp4
    name: null
    size: 1080
    fps: 30
    max_bytes: none
    quality: 80
  - format: gif
    name: null
    size: 600
    fps: 25
    max_bytes: none
    quality: 100
    repeat: true
