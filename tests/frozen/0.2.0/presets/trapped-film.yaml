# The trapped knight in a minute, for someone who has never met it.
version: 1
simulation: walk
canvas:   # the board stops above a band for the captions
  background: "#0b0d17"
  margin: {top: 0, left: 0, right: 0, bottom: 19%}
  clip: margin
camera: {center: start, span: 8.64}
layers:
  - {mark: cells, name: board, of: board, shades: ["#171b2c", "#20263c"]}
  - {mark: labels, size: 0.32, color: "#e8ecf8"}
  - {mark: cells, name: visited, color: "#4a3f2a"}
  - {mark: path, width: 0.06,
     color: &rainbow {by: step, palette: ["#f0c86e", "#e0452f", "#8a5cf0", "#3fb6e8"]}}
  - {mark: arrows, color: "#aab3cf", chosen: "#ff6a4d"}
  - {mark: pieces, width: 0.58, color: white}
shots:
  - name: numbers
    duration: 8
    layers:
      - {mark: cells, of: board, shades: ["#171b2c", "#20263c"]}
      - {mark: path, of: spiral, width: 0.05, color: "#f0c86e", reveal: 0, opacity: 0.35}
      - {mark: labels, size: 0.32, color: "#e8ecf8"}
    animation:
      tracks:
        layers.path.reveal: {0.5: 0, 8: {value: 220, ease: in}}
        camera.span: {0: 4.5, 8: {value: 8.64, ease: in-out}}
      captions: {0: Take an endless chessboard., 3.5: Number its squares in a spiral.}
  - name: rule
    duration: 20
    dissolve: 1
    set: {layers.arrows.from: 3.5, layers.arrows.fade: 0.6}
    animation:
      tracks:
        reveal: {10: 0, 11: 1, 14: 1, 15: 2, 16: 2, 20: 8}
      captions:
        1: A knight starts on square 1.
        3.5: It has eight moves to choose from.
        7: It always takes the lowest number…
        11: …but never a square that it has visited.
        16: That is the whole rule.
  - name: wandering
    duration: 12
    set: {layers.arrows.until: 1.5, layers.arrows.fade: 1}
    animation:
      tracks:
        reveal: {0: 8, 12: {value: 2008, ease: exponential}}
        camera.center: {0: start, 12: auto}
        camera.span: {0: 8.64, 12: 78}
        layers.path.width: {0: 0.06, 12: {value: 0.24, ease: in}}
        layers.labels.opacity: {2: 1, 4: 0}
        layers.visited.opacity: {2: 1, 6: 0}
        layers.board.opacity: {4: 1, 9: 0}
      captions: {0: "It winds outward, ring after ring.", 5.5: "Can it go on for ever?", 10: ""}
  - name: trap
    duration: 11
    dissolve: 1
    camera: {center: end, span: 8.64}
    set: {layers.path.opacity: 0.35}
    animation:
      tracks: {reveal: {1: 2013, 3.5: 100%}}
      captions:
        1: "No. After {moves:,} moves, it lands on {last}."
        5: All eight of its next squares are used.
        8.5: It is trapped.
  - name: picture
    duration: 9
    dissolve: 1
    canvas: {margin: {top: 5%, bottom: 17%}, clip: none}
    layers:
      - {mark: path, width: 0.24, color: *rainbow}
      - {mark: dots, at: end, width: 0.9, color: white}
      - {mark: text, text: The Trapped Knight, font: serif, size: 6%, from: 4, fade: 1}
    animation:
      tracks:
        camera.center: {1: end, 5: {value: auto, ease: in-out}}
        camera.span: {1: 8.64, 5: {value: auto, ease: in-out}}
sound: notes
outputs: [{format: mp4, size: 1920x1080}, {format: srt}]
