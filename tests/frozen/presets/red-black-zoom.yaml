# One zoom, from the first few knights out to the great regular regions.
extends: red-black.yaml
simulation: {board: {size: none}, window: 3001}
camera: {center: [0, 0], span: 3001}
layers:
  - {mark: cells}
  - {mark: pieces, color: "#f4efe4", width: 0.62, opacity: 0, reveal: 6000}
animation:
  duration: 14
  hold: 1
  tracks:
    camera.span: {values: [7, 3001], ease: in-out}
    layers.pieces.opacity: [1, 1, 1, 0, 0, 0, 0, 0, 0]
outputs:
  - {format: mp4, size: 1080}
