# Fifteen seconds for a phone: three leapers, and a note for each move.
version: 1
simulation: walk
canvas: {background: "#0b0d17", margin: {top: 40%, bottom: 58%, left: 6%, right: 6%}}
layers:
  - mark: path
    width: 0.24
    color: {by: euclidean, wave: {length: 27, phase: 0.3}, palette: night, at: along}
overlay:
  - {mark: text, text: "the {piece}", font: serif, size: 9%, position: [0.5, 0.84]}
shots:
  - name: knight
    duration: 7
    animation:
      tracks:
        reveal: {0: 1, 5.5: {value: 100%, ease: exponential}}
        camera.span: {0: 8, 5.5: auto}
      captions: {0: Always jump to the lowest new square., 4.5: "Trapped after {moves:,} moves."}
  - name: zebra
    duration: 4
    simulation: {piece: zebra}
    set: {layers.path.color.palette: ember, layers.path.width: 0.16}
    caption: "Trapped after {moves:,}."
    animation: {tracks: {reveal: {0: 0, 3: {value: 100%, ease: in}}}}
  - name: antelope
    duration: 4
    simulation: {piece: antelope}
    set: {layers.path.color.palette: glacier, layers.path.width: 0.14}
    caption: "Trapped after {moves:,}."
    animation: {tracks: {reveal: {0: 0, 2.5: {value: 100%, ease: in}}}}
sound: notes
outputs: [{format: mp4, size: 1080x1920}]
