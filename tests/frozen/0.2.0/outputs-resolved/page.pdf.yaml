# Made by render 0.2.0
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
  limit: 120
  <<: {allow: '1', rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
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
  - mark: path
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    color:
      by: step
      center: [0, 0]
      p: 2
      wave: none
      domain: auto
      at: start
      steps: none
      hue: none
      saturation: 1
      value: 1
      palette: paper
    width: 0.9mm
    of: moves
    arrow: false
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
  - mark: text
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    font: auto
    text: '{piece}'
    color: auto
    size: 0.09
    position: bottom
    align: auto
    spacing: 0
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, weight: auto, italic: auto, width: none, leading: 1.45, below: none, background: auto, padding: auto, at: none}  # unused
panels:
  - name: left
    box: auto
  - simulation:
      kind: walk
      board:
        kind: spiral
        size: none
        first: 1
      piece: zebra
      start: 1
      choose: lowest
      backtrack: false
      limit: 120
      <<: {allow: '1', rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
    layers:
      - mark: path
        name: null
        opacity: 1
        reveal: auto
        trail: auto
        color:
          by: step
          center: [0, 0]
          p: 2
          wave: none
          domain: auto
          at: start
          steps: none
          hue: none
          saturation: 1
          value: 1
          palette: paper
        width: 0.15
        of: moves
        arrow: false
        <<: {blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
      - mark: text
        name: null
        opacity: 1
        reveal: auto
        trail: auto
        font: auto
        text: '{piece}'
        color: auto
        size: 0.09
        position: bottom
        align: auto
        spacing: 0
        <<: {blend: normal, glow: none, from: start, until: end, fade: 0, weight: auto, italic: auto, width: none, leading: 1.45, below: none, background: auto, padding: auto, at: none}  # unused
    name: right
    box: auto
layout:
  columns: auto
  gap: 3mm
  margin:
    top: 6mm
    right: 0.04
    bottom: 0.22
    left: 0.04
  share: [scale, color]
overlay:
  - mark: legend
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    font: auto
    of: auto
    title: move
    position: bottom
    size: 0.016
    color: auto
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, weight: auto, italic: auto}  # unused
  - mark: rule
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    points: none
    color: auto
    width: 0.0012
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0}  # unused
  - mark: text
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    font: serif
    text: '{n}/{count}'
    color: auto
    size: 12pt
    position: top-right
    align: auto
    spacing: 0
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, weight: auto, italic: auto, width: none, leading: 1.45, below: none, background: auto, padding: auto, at: none}  # unused
animation: none
edition:
  n: 3
  count: 12
outputs:
  - format: png
    name: null
    size: 100x100mm
    dpi: 50
    bleed: 0
    time: none
    <<: {crop_marks: false, scale: 1, plates: {}}  # unused
  - format: pdf
    name: null
    size: 100x100mm
    dpi: 50
    bleed: 0
    time: none
    <<: {crop_marks: false, scale: 1, plates: {}, profile: none}  # unused
<<: {seed: 0, data: none, shots: [], sound: []}  # unused
