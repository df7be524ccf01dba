# The wavy path draws itself: the first moves one by one, then a rush to the trap.
extends: wavy.yaml
set:
  layers:
    - mark: path
      color: {by: manhattan, wave: {length: 110/3}, hue: [0.05, 0.65]}
    - {mark: pieces, width: 1.1}
    - {mark: text, size: 2.2%, text: "move {step}   ·   square {label}"}
  animation:
    duration: 16
    hold: 2
    tracks:
      reveal: {values: [0, 100%], ease: exponential}
      camera.span: {values: [9, 16, 71]}
      layers.pieces.width: {values: [0.8, 2.2], ease: in}
  outputs:
    - {format: mp4, size: 1080}
