version: 1
simulation:
  kind: factions
  board:
    kind: hex
    size: none
    first: 0
  factions:
    - name: rose
      piece: knight
      avoids: [blue]
      color: "#e8386d"
    - name: cream
      piece: knight
      avoids: [rose]
      color: "#f6d69a"
    - name: blue
      piece: knight
      avoids: [cream]
      color: "#2b5fd9"
  window: 241
  limit: none
canvas:
  background: "#0b0d17"
  margin: 0.07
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
