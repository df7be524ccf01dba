version: 1
simulation:
  kind: factions
  board:
    kind: spiral
    size: 499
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
    color:
      by: faction
      center: [0, 0]
      p: 2
      wave: none
      domain: auto
      at: start
      hue: none
      saturation: 1
      value: 1
      palette: auto
    width: 1
    of: visited
    shades: auto
animation: none
outputs:
  - format: png
    name: null
    size: 4320
    dpi: 300
    bleed: 0
    time: none
