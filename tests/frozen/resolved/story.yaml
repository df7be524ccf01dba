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
      by: euclidean
      center: [0, 0]
      p: 2
      wave:
        length: 27
        phase: 0.3
      domain: auto
      at: along
      hue: none
      saturation: 1
      value: 1
      palette: night
    width: 0.24
    of: moves
    arrow: false
  - mark: pieces
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: auto
    width: 2.4
  - mark: text
    name: title
    opacity: 1
    reveal: auto
    trail: auto
    text: THE TRAPPED KNIGHT
    color: auto
    size: 0.044000000000000004
    position: [0.5, 0.86]
    align: auto
    spacing: 0.3
    font: auto
  - mark: text
    name: count
    opacity: 1
    reveal: auto
    trail: auto
    text: "move {step}\nsquare {label}"
    color: "#aab3cf"
    size: 0.036000000000000004
    position: [0.5, 0.14]
    align: auto
    spacing: 0
    font: auto
animation:
  duration: 15
  loop: false
  hold: 3
  tracks:
    reveal:
      values: [0, 100%]
      ease: exponential
    camera.span:
      values: [9, 15, 66]
      ease: linear
    layers.pieces.width:
      values: [0.8, 2.4]
      ease: in
outputs:
  - format: mp4
    name: null
    size: 1080x1920
    fps: 30
    max_bytes: none
    quality: 80
