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
  limit: 40
  <<: {allow: '1', rank: [], reach: 100, jump: false, visits: 1, blocked: [], walkers: []}  # unused
canvas:
  background: "#0b0d17"
  margin: 0.1
  <<: {clip: none, grain: none, wrap: false}  # unused
camera:
  center: shown
  span: shown
  rotate: 0
  lens: none
reveal: 100%
trail: none
layers:
  - mark: path
    name: null
    opacity:
      by: age
      center: [0, 0]
      p: 2
      wave: none
      domain: [0, 20]
      at: start
      steps: none
      range: [1, 0.2]
    reveal: auto
    trail: auto
    color:
      by: step + 9 * time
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
    <<: {label: '', hidden: false, blend: normal, glow: none, from: start, until: end, fade: 0, where: all, smooth: 0, curve: 0, taper: 0, casing: 0}  # unused
  - mark: line
    name: null
    opacity: 1
    reveal: auto
    trail: auto
    through: [1, 10]
    arrow: end
    color: "#ffffff"
    width: 0.1
    curve: 0
    dash: 0.2
    drawn: 1
    <<: {label: '', hidden: false, blend: normal, glow: none, from: start, until: end, fade: 0, inset: 0}  # unused
caption_style:
  font: auto
  size: 0.09
  color: auto
  background: "#101118f5"
  position: top
  <<: {weight: auto, italic: auto, markup: false, width: auto, padding: auto}  # unused
animation:
  duration: 1
  loop: false
  hold: 0
  shutter: 0.5
  tracks:
    reveal:
      values: [5, 100%]
      ease: linear
    layers.line.arrow:
      0:
        value: end
        ease: step
      0.5:
        value: both
        ease: step
  captions: FOLDER/talk.srt
sound:
  - name: tune
    from: 0
    until: 0.5
    volume: 1
    duck: none
    notes: major
    by: euclidean
  - name: null
    from: 0
    until: end
    volume: 1
    duck:
      under: tune
      by: 6
    notes: minor
    by: euclidean
outputs:
  - format: mp4
    name: null
    size: 96
    fps: 8
    max_bytes: none
    loudness: -20
    quality: 80
    <<: {range: all, scale: 1, effort: normal}  # unused
<<: {symmetry: none, font: auto, seed: 0, data: none, panels: [], layout: auto, overlay: [], shots: [], edition: none}  # unused
