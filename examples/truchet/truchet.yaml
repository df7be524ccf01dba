# render truchet.yaml --plugin truchet.py
# Warnsdorff's rule takes the knight to every square, and its steps turn the tiles.
simulation: {kind: walk, board: {size: 25}, rank: [exits, -euclidean]}
canvas: {background: "#10182b", margin: 7%}
layers: [truchet]
animation:
  duration: 8
  hold: 2
  tracks: {reveal: [0, 100%]}
outputs:
  - {format: png, size: 2400}
  - {format: mp4, size: 1080}
