# Made by render 0.3.0
version: 1
simulation:
  kind: factions
  board:
    kind: spiral
    size: none
    first: 0
    <<: {where: none, label: none}  # unused
  factions:
    - name: black
      piece: knight
      avoids: [red]
      color: "#000000"
      <<: {rotate: 0, mirror: false}  # unused
    - name: red
      piece: knight
      avoids: [black]
      color: "#ff0000"
      <<: {rotate: 0, mirror: false}  # unused
  window: 61
  limit: none
canvas:
  background: "#f4efe4"
  margin: 0.18
  <<: {clip: none, grain: none, wrap: false}  # unused
camera:
  center: auto
  span: auto
  rotate: 0
  lens:
    core: 6
reveal: 100%
trail: none
layers:
  - mark: cells
    name: null
    opacity: 1
    reveal: auto
    trail: auto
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
    width: 1
    of: visited
    shades: auto
    <<: {label: '', hidden: false, blend: normal, glow: none, from: start, until: end, fade: 0, where: all, vector: false}  # unused
  - mark: text
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    font: Source Sans 3
    text: '*{pieces}* in [red](red), $a_{n+1}^2$'
    markup: true
    color: auto
    size: 0.07
    position: bottom
    align: auto
    spacing: 0
    <<: {label: '', hidden: false, blend: normal, glow: none, from: start, until: end, fade: 0, weight: auto, italic: auto, width: none, leading: 1.45, below: none, gap: auto, background: auto, padding: auto, at: none, offset: auto, ring: auto}  # unused
font: Source Sans 3
caption_style:
  font: Source Sans 3
  size: auto
  color: auto
  background: "#101118f5"
  position: auto
  <<: {weight: auto, italic: auto, markup: false, width: auto, padding: auto}  # unused
animation: none
outputs:
  - format: html
    name: null
    size: 200
    dpi: 300
    bleed: 0
    time: none
    title: A lens
    description: ''
    film: true
    max_bytes: 25000000
    <<: {crop_marks: false, scale: 1}  # unused
<<: {symmetry: none, seed: 0, data: none, panels: [], layout: auto, overlay: [], shots: [], sound: [], edition: none}  # unused
