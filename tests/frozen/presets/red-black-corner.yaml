# The bottom right corner of the 99 × 99 board as it fills, piece by piece.
extends: red-black-99.yaml
camera: {center: [34, -34], span: 35}
layers:
  - {mark: cells, of: board, shades: ["#fbf8f1", "#e2d8c3"]}
  - {mark: pieces, width: 0.76}
animation:
  duration: 20
  hold: 2
  tracks: {reveal: [14%, 100%]}
outputs:
  - {format: mp4, size: 1080}
