# A 9:16 draw-on for phones, with a hold on the trap.
version: 1
simulation: walk
canvas: {background: "#0b0d17"}
layers:
  - mark: path
    width: 0.24
    color: {by: euclidean, wave: {length: 27, phase: 0.3}, palette: night, at: along}
  - {mark: pieces, width: 2.4}
  - {mark: text, name: title, text: THE TRAPPED KNIGHT, position: [0.5, 0.86], size: 4.4%,
     spacing: 0.3}
  - {mark: text, name: count, text: "move {step}\nsquare {label}", position: [0.5, 0.14],
     size: 3.6%, color: "#aab3cf"}
animation:
  duration: 15
  hold: 3
  tracks:
    reveal: {values: [0, 100%], ease: exponential}
    camera.span: [9, 15, 66]
    layers.pieces.width: {values: [0.8, 2.4], ease: in}
outputs:
  - {format: mp4, size: 1080x1920}
