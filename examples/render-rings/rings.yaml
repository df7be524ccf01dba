# pip install . && render rings.yaml
simulation: {kind: walk, choose: euclidean, limit: 2000}
canvas: {background: "#0b0d17"}
layers:
  - {mark: cells, color: {by: pinwheel, palette: ember}}
  - {mark: ripples, color: "#0b0d17"}
animation: {duration: 3, loop: true}
outputs: [{format: mp4, size: 1080}]
