# A loop: swells roll across a sea of dots, bent by noise that goes round a circle in time.
version: 1
simulation: {kind: walk, board: hex, limit: 0}
seed: 5
canvas: {background: "#04182b"}
camera: {span: 76}
layers:
  - mark: dots
    of: board
    width:
      by: &swell >-
        progress + (y + x / 3) / 19
        + 2.2 * noise(x / 38, y / 30, cos(tau * progress) / 5, sin(tau * progress) / 5)
      wave: 1
      range: [0.2, 0.98]
    color:
      by: *swell
      wave: {length: 1, phase: 0.12}
      palette: 0d3b66-11688c-1fa3a8-8fdcc8-fff3d9
animation: {duration: 8, loop: true}
outputs: [{format: png, size: 2160}, {format: mp4, size: 1080}]
