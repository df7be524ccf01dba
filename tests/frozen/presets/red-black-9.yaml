# Black and red take turns on a numbered 9 × 9 board, one knight at a time.
extends: red-black.yaml
simulation: {board: {size: 9}}
canvas: {margin: 8%}
layers:
  - {mark: cells, of: board, shades: ["#fbf8f1", "#e2d8c3"]}
  - {mark: labels, at: corner, size: 0.34}
  - {mark: pieces, width: 0.52}
animation:
  duration: 18
  hold: 2
  tracks: {reveal: [0, 100%]}
outputs:
  - {format: mp4, size: 1080}
