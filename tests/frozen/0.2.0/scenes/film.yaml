# Shots, keyframes, captions and notes.
version: 1
simulation: {kind: walk, limit: 60}
layers:
  - {mark: labels, of: visited, until: 0.6, fade: 0.2}
  - {mark: path, color: {by: step}}
shots:
  - name: first
    duration: 1
    animation:
      tracks:
        reveal: {0: 2, 0.5: 10, 1: {value: 100%, ease: in-out}}
        camera.span: {0: 7, 1: 14}
      captions: {0: A knight., 0.5: "{moves} moves."}
  - {name: second, duration: 1, caption: A zebra., simulation: {piece: zebra}, dissolve: 0.5}
sound: notes
outputs: [{format: mp4, size: 96, fps: 8}]
