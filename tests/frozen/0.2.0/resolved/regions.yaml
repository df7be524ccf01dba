version: 1
simulation:
  kind: factions
  board:
    kind: spiral
    size: 21
    first: 0
  factions:
    - name: black
      piece: knight
      avoids: [red]
      color: "#000000"
    - name: red
      piece: knight
      avoids: [black]
      color: "#ff0000"
  window: none
  limit: none
canvas:
  background: "#f4efe4"
  margin: 0.1
  <<: {clip: none, grain: none}  # unused
camera:
  center: auto
  span: auto
  rotate: 0
reveal: 100%
trail: none
layers:
  - mark: regions
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    where: island > 4
    color:
      by: faction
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
    outline:
      color: auto
      width: 0.1
    inset: 0
    round: 0.5
    hatch:
      spacing: 0.8
      width: auto
      angle: contour
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0}  # unused
  - mark: links
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    where: island <= 4
    color:
      by: faction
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
    piece: auto
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0}  # unused
animation: none
outputs:
  - format: png
    name: null
    size: 4320
    dpi: 300
    bleed: 0
    time: none
    <<: {crop_marks: false, scale: 1, plates: {}}  # unused
<<: {seed: 0, data: none, panels: [], layout: auto, overlay: [], shots: [], sound: [], edition: none}  # unused
