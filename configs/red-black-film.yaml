# The red and black knights in a minute, for someone who has never met them.
version: 1
simulation:
  kind: factions
  window: 41
  factions: [{name: black, color: "#1d1d24"}, {name: red, color: "#c22f27"}]
font: Source Sans 3
caption_style: {size: 5.4%, background: transparent, position: [0.5, 0.095], width: 94%}
canvas:   # the board stops above a band for the captions
  background: "#f4efe4"
  margin: {top: 5%, left: 5.3%, right: 5.3%, bottom: 19%}
  clip: margin
camera: {center: [0, 0], span: 6.58}
layers:
  - {mark: cells, name: board, of: board, shades: ["#fbf8f1", "#e2d8c3"]}
  - {mark: labels, at: corner, size: 0.38, color: "#1d1d24", weight: 600}
  - {mark: pieces, width: 0.46}
  - {mark: arrows, width: 0.028, ring: 0.26, opacity: 0.65}   # pale, since they cross the numbers
shots:
  - name: numbers
    duration: 6
    layers:
      - {mark: cells, of: board, shades: ["#fbf8f1", "#e2d8c3"]}
      - {mark: path, of: spiral, width: 0.05, color: "#d9a441", reveal: 0, opacity: 0.6}
      - {mark: labels, size: 0.36, color: "#1d1d24"}
    caption: Number the squares of an endless board in a spiral.
    animation: {tracks: {layers.path.reveal: {0.5: 0, 6: {value: 170, ease: in}}}}
  - name: rule
    duration: 27
    dissolve: 1
    animation:
      tracks:
        reveal: {3: 0, 9: 4, 16: 4, 17: 5, 21: 5, 27: 11}
      captions:
        1: {text: "[**Black**](black) and [**Red**](red) take turns to place knights.", markup: true}
        4.5: Each takes the lowest empty square…
        9: {text: "…unless an *enemy* knight attacks it.", markup: true}
        12.5: {text: "So [**Black**](black) must pass over square 4.", markup: true}
        17: {text: "[**Red**](red) may take it: friends are no threat.", markup: true}
        21.5: That is the whole rule.
  - name: noise
    duration: 7
    caption: Play on, and the knights fall into columns.
    set: {layers.arrows.until: 2, layers.arrows.fade: 1}
    animation:
      tracks:
        reveal: {0: 11, 6.5: {value: 100%, ease: exponential}}
        camera.span: {0: 6.58, 7: 22}
        layers.labels.opacity: {1: 1, 3: 0}
  - name: order
    duration: 20
    dissolve: 1.5
    simulation: {window: 1501}
    layers:
      - {mark: cells}
      - {mark: text, text: Red and Black Knights, font: serif, size: 5.5%, from: 16, fade: 1}
    animation:
      tracks:
        camera.span: {1: 22, 12: 830, 15.5: {value: auto, ease: in-out}}
      captions:
        1.5: Now step back.
        4.5: Each colour wins whole countries…
        9: …with stripes and islands along their borders.
        14: ""
outputs: [{format: mp4, size: 1920x1080}, {format: srt}]
