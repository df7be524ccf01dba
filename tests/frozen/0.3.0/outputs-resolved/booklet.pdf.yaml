# Made by render 0.3.0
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
  limit: 30
  <<: {allow: '1', rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
canvas:
  background: "#ffffff"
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
    label: route
    color: "#000000"
    width: 0.28
    of: moves
    arrow: false
    <<: {hidden: false, blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
  - mark: legend
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    font: auto
    of: auto
    title: ''
    position: bottom
    size: 0.06
    color: auto
    counts: true
    <<: {label: '', hidden: false, blend: normal, glow: none, from: start, until: end, fade: 0, weight: auto, italic: auto, markup: false}  # unused
animation:
  duration: 2
  loop: false
  hold: 0
  tracks: {}
  <<: {shutter: auto, captions: {}}  # unused
shots:
  - animation:
      duration: 1
      loop: false
      hold: 0
      tracks: {}
      <<: {shutter: auto, captions: {}}  # unused
    name: null
    duration: 1
    dissolve: 0
    caption: ''
    <<: {add_layers: [], sound: []}  # unused
  - simulation:
      kind: walk
      board:
        kind: spiral
        size: none
        first: 1
        <<: {where: none, label: none}  # unused
      piece: camel
      start: 1
      choose: lowest
      backtrack: false
      limit: 30
      <<: {allow: '1', rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
    animation:
      duration: 1
      loop: false
      hold: 0
      tracks: {}
      <<: {shutter: auto, captions: {}}  # unused
    name: null
    duration: 1
    dissolve: 0
    caption: ''
    <<: {add_layers: [], sound: []}  # unused
outputs:
  - format: pdf
    name: null
    size: 50x50mm
    dpi: 300
    bleed: 0
    time: none
    pages: shots
    <<: {crop_marks: false, scale: 1, plates: {}, profile: none}  # unused
  - format: dzi
    name: null
    size: 64
    dpi: 300
    bleed: 0
    time: none
    tiles: png
    quality: 90
    <<: {crop_marks: false, scale: 1}  # unused
<<: {symmetry: none, font: auto, seed: 0, data: none, panels: [], layout: auto, overlay: [], caption_style: {font: auto, size: auto, color: auto, background: "#101118f5", position: auto, <<: {weight: auto, italic: auto, markup: false, width: auto, padding: auto}}, sound: [], edition: none}  # unused
