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
  limit: 60
  <<: {allow: '1', rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
canvas:
  background: "#0b0d17"
  margin: 0.1
  <<: {clip: none, grain: none}  # unused
camera:
  center: auto
  span: auto
  rotate: 0
reveal: 100%
trail: none
layers:
  - mark: labels
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    until: 0.6
    fade: 0.2
    color: auto
    font: auto
    of: visited
    show: label
    at: middle
    size: 0.34
    <<: {blend: normal, glow: none, from: start, where: all, weight: auto, italic: auto}  # unused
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
      palette: auto
    width: 0.28
    of: moves
    arrow: false
    <<: {blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
animation:
  duration: 2
  loop: false
  hold: 0
  tracks: {}
  captions: {}
shots:
  - layers:
      - mark: labels
        name: null
        opacity: 1
        reveal: auto
        trail: auto
        until: 0.6 of film
        fade: 0.2
        color: auto
        font: auto
        of: visited
        show: label
        at: middle
        size: 0.34
        <<: {blend: normal, glow: none, from: start, where: all, weight: auto, italic: auto}  # unused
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
          palette: auto
        width: 0.28
        of: moves
        arrow: false
        <<: {blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
    animation:
      duration: 1
      loop: false
      hold: 0
      tracks:
        reveal:
          0: 2
          0.5: 10
          1:
            value: 100%
            ease: in-out
        camera.span:
          0: 7
          1: 14
      captions:
        0: A knight.
        0.5: '{moves} moves.'
    name: first
    duration: 1
    dissolve: 0
    caption: ''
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
      limit: 60
      <<: {allow: '1', rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
    layers:
      - mark: labels
        name: null
        opacity: 1
        reveal: auto
        trail: auto
        until: 0.6 of film
        fade: 0.2
        color: auto
        font: auto
        of: visited
        show: label
        at: middle
        size: 0.34
        <<: {blend: normal, glow: none, from: start, where: all, weight: auto, italic: auto}  # unused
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
          palette: auto
        width: 0.28
        of: moves
        arrow: false
        <<: {blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
    animation:
      duration: 1
      loop: false
      hold: 0
      tracks: {}
      captions: {}
    name: second
    duration: 1
    dissolve: 0.5
    caption: A zebra.
sound:
  - notes: pentatonic
    by: euclidean
    volume: 1
outputs:
  - format: mp4
    name: null
    size: 96
    fps: 8
    max_bytes: none
    quality: 80
    <<: {range: all, scale: 1, effort: normal}  # unused
<<: {seed: 0, data: none, panels: [], layout: auto, overlay: [], edition: none}  # unused
