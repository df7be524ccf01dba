version: 1
simulation:
  kind: walk
  board:
    kind: spiral
    size: none
    first: 1
    <<: {where: none, label: none}  # unused
  piece: knight
  start: 1
  choose: lowest
  backtrack: false
  limit: 2000000
  <<: {allow: '1', rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
canvas:
  background: "#0b0d17"
  margin: 0.1
  <<: {clip: none, grain: none, wrap: false}  # unused
camera:
  center: auto
  span: auto
  rotate: 0
  lens: none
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
        length: auto
        phase: 0
      domain: auto
      at: along
      steps: none
      hue: none
      saturation: 1
      value: 1
      palette: auto
    width: 0.28
    of: moves
    arrow: false
    <<: {label: '', hidden: false, blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
panels:
  - simulation:
      kind: walk
      board:
        kind: hilbert
        size: none
        first: 1
        <<: {where: none, label: none}  # unused
      piece:
        cycle: [knight, zebra]
      start: 1
      choose: lowest
      rank: [crosses]
      backtrack: false
      limit: 60
      <<: {allow: '1', reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
    name: null
    add_layers: []
    box: auto
  - simulation:
      kind: factions
      board:
        kind: spiral
        size: 15
        first: 0
        <<: {where: none, label: none}  # unused
      factions:
        - name: faction1
          piece:
            moves: [[1, 1], [-1, 1]]
          avoids: [faction2]
          color: "#1d1d24"
          <<: {rotate: 0, mirror: false}  # unused
        - name: faction2
          piece: knight
          avoids: [faction1]
          color: "#c8402b"
          rotate: 0.25
          mirror: true
      window: none
      limit: none
    canvas:
      background: "#f4efe4"
      margin: 0.1
      <<: {clip: none, grain: none, wrap: false}  # unused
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
    name: null
    add_layers: []
    box: auto
  - simulation:
      kind: walk
      board:
        kind: custom
        size: 21
        first: auto
        where: euclidean < 8
        label: x + 21 * y
      piece: knight
      start: -150
      choose: lowest
      allow: times_at(x + 1, y) == 0
      backtrack: false
      limit: 2000000
      <<: {rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
    name: null
    add_layers:
      - mark: dots
        name: null
        opacity: 1
        reveal: auto
        trail: auto
        color: "#ffd700"
        width: 0.4
        at: all
        <<: {label: '', hidden: false, blend: normal, glow: none, from: start, until: end, fade: 0, where: all, of: visited, shape: disc}  # unused
    box: auto
  - simulation:
      kind: colouring
      board:
        kind: spiral
        size: none
        first: 0
        <<: {where: none, label: none}  # unused
      piece: queen
      window: 15
    canvas:
      background: "#f4efe4"
      margin: 0.1
      <<: {clip: none, grain: none, wrap: false}  # unused
    layers:
      - mark: cells
        name: null
        opacity: 1
        reveal: auto
        trail: auto
        color:
          by: value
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
    name: null
    add_layers: []
    box: auto
layout:
  columns: 2
  gap: 0.02
  margin: 0.04
  share: []
animation: none
outputs:
  - format: png
    name: null
    size: 4320
    dpi: 300
    bleed: 0
    time: none
    <<: {crop_marks: false, scale: 1, plates: {}}  # unused
<<: {symmetry: none, font: auto, seed: 0, data: none, overlay: [], caption_style: {font: auto, size: auto, color: auto, background: "#101118f5", position: auto, <<: {weight: auto, italic: auto, markup: false, width: auto, padding: auto}}, shots: [], sound: [], edition: none}  # unused
