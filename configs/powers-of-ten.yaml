# One unbroken zoom, from a few red and black knights out to a trillion squares.
extends: red-black.yaml
simulation: {board: {size: none}, window: 1000001}
canvas: {margin: {top: 0, left: 0, right: 0, bottom: 20%}, clip: margin}
camera: {center: [0, 0], span: 1500}
layers:
  - {mark: cells}
  - {mark: pieces, color: "#f4efe4", width: 0.62, opacity: 0, reveal: 6000}
  - {mark: frames, text: "{area:e}", color: "#ffb224", background: "#1d1d24", size: 2.8%,
     width: 0.35%, font: serif}
  - {mark: text, name: count, text: "{in_view:,}", position: [0.05, 0.098], align: left,
     font: serif, size: 5.4%}
  - {mark: text, name: unit, text: SQUARES IN VIEW, position: [0.052, 0.05], align: left,
     size: 1.8%, spacing: 0.25, color: "#c22f27"}
  - {mark: scale, position: bottom-right, length: 36%, font: serif, size: 2.8%}
animation:
  duration: 33
  tracks:
    camera.span:            # ten times wider every five seconds, with a soft start and stop
      {0: 7, 3: {value: 11.1, ease: in}, 27: 700000, 30: {value: 1110000, ease: out}}
    layers.pieces.opacity: {0: 1, 5: 1, 7: 0}
outputs:
  - {format: mp4, size: 1080x1296}
