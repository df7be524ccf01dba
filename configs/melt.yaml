# A loop: the angular walk melts into smooth rings, and sets again.
version: 1
simulation: walk
canvas: {background: "#f7dcd0", margin: 6%}
layers:
  - mark: path
    smooth: 5
    curve: 1
    width: 0.3
    color: {by: step, palette: 3b1159-b0206b-f0552d, steps: 5}
animation:
  duration: 6
  loop: true
  tracks:
    layers.path.smooth: {values: [0, 6, 0], ease: in-out}
    layers.path.curve: {values: [0, 1, 1, 1, 1, 1, 0], ease: in-out}
outputs: [{format: png, size: A2}, {format: mp4, size: 1080}]
