# A loop: light drifts across a disc of thread, by noise.
version: 1
simulation: {kind: walk, choose: euclidean, limit: 3000}
seed: 3
canvas: {background: "#07140f", margin: 4%}
layers:
  - mark: path
    smooth: 1.2
    curve: 1
    width: {by: "noise(x / 16, y / 16)", domain: [0.1, 0.9], range: [0.1, 0.36], at: along}
    color:
      by: noise(x / 16, y / 16)
      wave: {length: 0.9}
      palette: 0f3b2e-2f8f6b-e9e2b0-e8a04a
      at: along
animation:
  duration: 6
  loop: true
  tracks: {layers.path.color.wave.phase: [0, 1]}
outputs: [{format: png, size: A2}, {format: mp4, size: 1080}]
