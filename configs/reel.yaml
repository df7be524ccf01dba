# Fifteen seconds for a phone: three leapers, and a note for each move.
version: 1
simulation: walk
font: Source Sans 3
caption_style: {size: 5.6%, background: transparent, position: [0.5, 0.235], width: 84%}
canvas: {background: "#0b0d17", margin: {top: 29%, bottom: 50%, left: 2%, right: 2%}, clip: margin}
camera: {center: start, span: shown}
layers:
  - mark: path
    width: 0.24
    color: {by: euclidean, wave: {length: 27, phase: 0.3}, palette: night, at: along}
overlay:
  - {mark: text, text: "the {piece}", font: serif, size: 9%, position: [0.5, 0.89]}
shots:
  - name: knight
    duration: 7
    add_layers:   # the numbered board, which fades as the camera pulls back
      - {mark: dots, name: squares, of: board, width: 0.7, color: "#1c2238"}
      - {mark: dots, name: used, shape: ring, width: 0.74, color: "#f4556a"}
      - {mark: labels, name: numbers, size: 0.36, weight: bold, color: "#e8ecf8"}
    animation:
      tracks:
        reveal: {0.2: 0, 2.2: 4, 5.5: {value: 100%, ease: exponential}}
        camera.span: {2.2: 7.3, 3: {value: 8.5, ease: in}, 4: 16, 5.5: auto}
        add_layers.squares.opacity: &fade {2.4: 1, 3.1: 0}
        add_layers.used.opacity: *fade
        add_layers.numbers.opacity: *fade
      captions:
        0: {text: "Jump to the **lowest** new square.", markup: true}
        5.4: {text: "Trapped after **{moves:,}** moves.", markup: true}
  - name: zebra
    duration: 4
    simulation: {piece: zebra}
    set: {layers.path.color.palette: ember, layers.path.width: 0.16}
    caption: The same rule, with a longer leap.
    animation:
      tracks: {reveal: {0: 8, 1: {value: 200, ease: in}, 2.5: 100%}}
      captions:
        2.5: {text: "Trapped after **{moves:,}**.", markup: true}
  - name: antelope
    duration: 4
    simulation: {piece: antelope}
    set: {layers.path.color.palette: glacier, layers.path.width: 0.14}
    caption: And a longer one still.
    animation:
      tracks: {reveal: {0: 8, 1: {value: 200, ease: in}, 2.3: 100%}}
      captions:
        2.3: {text: "Trapped after **{moves:,}**.", markup: true}
sound: notes
outputs: [{format: mp4, size: 1080x1920}]
