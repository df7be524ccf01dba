version: 1
simulation:
  kind: walk
  board:
    kind: diamond
    size: 9
    first: 1
  piece: knight
  start: 1
  choose: lowest
  backtrack: false
  limit: 30
canvas:
  background: "#0b0d17"
  margin: 0.1
camera:
  center: follow
  span: 12
  rotate: 0.02
reveal: 100%
trail: 25
layers:
  - mark: cells
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: auto
    width: 1
    of: board
    shades: auto
  - mark: cells
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color:
      by: manhattan
      center: [0, 0]
      p: 2
      wave:
        length: auto
        phase: 0
      domain: auto
      at: along
      hue: none
      saturation: 1
      value: 1
      palette: auto
    width: 1
    of: visited
    shades: auto
  - mark: path
    name: null
    opacity:
      by: x * y
      center: [0, 0]
      p: 2
      wave: none
      domain: auto
      at: along
      range: [0.1, 1]
    reveal: auto
    trail: auto
    color:
      by: manhattan
      center: [0, 0]
      p: 2
      wave:
        length: 9
        phase: 0
      domain: auto
      at: start
      hue: none
      saturation: 1
      value: 1
      palette: auto
    width:
      by: step
      center: [0, 0]
      p: 2
      wave: none
      domain: auto
      at: start
      range: [0.08, 0.4]
    of: moves
    arrow: false
  - mark: dots
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color:
      by: manhattan
      center: [0, 0]
      p: 2
      wave:
        length: auto
        phase: 0
      domain: auto
      at: along
      hue: none
      saturation: 1
      value: 1
      palette: auto
    width: 0.7
    at: all
  - mark: labels
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: auto
    of: board
    show: label
    at: middle
    size: 0.34
    font: auto
  - mark: pieces
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: auto
    width: 0.7
  - mark: arrows
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color: auto
    chosen: "#e0452f"
    width: 0.045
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
  - mark: text
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    text: '{last}'
    color: auto
    size: 0.06
    position: bottom
    align: auto
    spacing: 0
    font: auto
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
  - format: jpg
    name: null
    size: 4320
    dpi: 300
    bleed: 0
    time: none
    quality: 95
  - format: tiff
    name: null
    size: 4320
    dpi: 300
    bleed: 0
    time: none
  - format: pdf
    name: null
    size: 4320
    dpi: 300
    bleed: 0
    time: none
  - format: svg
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
  - format: webm
    name: null
    size: 1080
    fps: 30
    max_bytes: none
    quality: 75
  - format: webp
    name: null
    size: 600
    fps: 30
    max_bytes: none
    quality: 90
    repeat: true
  - format: apng
    name: null
    size: 600
    fps: 30
    repeat: true
  - format: mov
    name: null
    size: 1080
    fps: 30
    max_bytes: none
    quality: 92
  - format: frames
    name: null
    size: 1080
    fps: 30
  - format: csv
    name: null
  - format: json
    name: null
