# The trapped knight, with bands of colour that travel over its path.
version: 1
simulation: {kind: walk, piece: knight}
canvas: {background: "#0b0d17", margin: 10%}
layers:
  - mark: path
    width: 0.28
    color:
      by: manhattan
      wave: {length: 110/3, phase: 0}
      hue: [0.05, 0.65]
animation:
  duration: 6
  loop: true
  tracks:
    layers.path.color.wave.phase: [0, 1]
outputs:
  - {format: png, size: 4320}
  - {format: mp4, size: 1080, fps: 30}
  - {format: gif, size: 600}
