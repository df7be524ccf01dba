# The trapped knight in a minute, for someone who has never met it.
version: 1
simulation: walk
font: Source Sans 3
caption_style: {size: 5.4%, background: transparent, position: [0.5, 0.095], width: 94%}
canvas:   # the board stops above a band for the captions
  background: "#0b0d17"
  margin: {top: 0, left: 0, right: 0, bottom: 19%}
  clip: margin
camera: {center: start, span: 8.64}
layers:
  - {mark: cells, name: board, of: board, shades: ["#171b2c", "#20263c"]}
  - {mark: labels, size: 0.32, color: "#e8ecf8",
     where: "if(visited, abs(age) > 0.5, 1)"}   # no number under the knight
  - {mark: cells, name: visited, color: "#0e2147", width: 0.92, blend: screen}
  - {mark: path, width: 0.025,
     color: &rainbow {by: step, palette: ["#f0c86e", "#e0452f", "#8a5cf0", "#3fb6e8"]}}
  - {mark: arrows, color: "#aab3cf", chosen: "#ff7a5c", width: 0.035, ring: 0.36}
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
      captions:
        0: Take an endless chessboard.
        3.5: {text: "Number its squares in a [spiral](#f0c86e).", markup: true}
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
        7: {text: "It always takes [the lowest number](#ff7a5c)…", markup: true}
        11: {text: "…but never a square that it has [visited](#7fb0ff).", markup: true}
        16: That is the whole rule.
  - name: wandering
    duration: 12
    set: {layers.arrows.until: 1.5, layers.arrows.fade: 1}
    animation:
      tracks:
        reveal: {0: 8, 12: {value: 2008, ease: exponential}}
        camera.center: {0: start, 12: auto}
        camera.span: {0: 8.64, 4: 13, 12: 76}
        layers.path.width: {0: 0.025, 4: 0.09, 12: 0.24}
        layers.labels.opacity: {2: 1, 4: 0}
        layers.visited.opacity: {2: 1, 6: 0}
        layers.board.opacity: {4: 1, 9: 0}
      captions:
        0: "It winds outward, ring after ring."
        5.5: {text: "Can it go on *for ever?*", markup: true}
        10: ""
  - name: trap
    duration: 11
    dissolve: 1
    camera: {center: end, span: 6.17}
    # The path is cut to less than one move, so that the numbers stay clear.
    set: {layers.path.trail: 0.83, layers.labels.size: 0.25}
    add_layers:
      - {mark: text, name: last, text: "{last}", at: end, ring: 0.42, offset: [0, -0.078],
         size: 3.8%, weight: 700, leading: 0.9, padding: 0.7%,
         color: "#f0c86e", background: "#0b0d17", from: 3.5, fade: 0.4}
    animation:
      tracks: {reveal: {2.5: 2014, 3.5: 100%}}
      captions:
        1: {text: "No. After {moves:,} moves, it lands on [**{last}**](#f0c86e).", markup: true}
        5: {text: "It has already visited [all eight squares](#ff7a5c) in reach.", markup: true}
        8.5: {text: "It is **trapped**.", markup: true}
  - name: picture
    duration: 9
    dissolve: 1
    canvas: {margin: {top: 3%, bottom: 22%}, clip: none}
    layers:
      - {mark: path, width: 0.24, color: *rainbow}
      - {mark: dots, at: end, width: 0.9, color: white}
      - {mark: text, text: The Trapped Knight, font: serif, size: 6.5%, position: [0.5, 0.135],
         from: 4, fade: 1}
      - {mark: text, name: result, text: "{moves:,} moves, ending on square {last}", size: 3.4%,
         color: "#aab3cf", position: [0.5, 0.065], from: 4, fade: 1}
    animation:
      tracks:
        camera.center: {1: end, 4.3: {value: auto, ease: in-out}}
        camera.span: {1: 6.17, 4.3: {value: auto, ease: in-out}}
sound: notes
outputs: [{format: mp4, size: 1920x1080}, {format: srt}]
