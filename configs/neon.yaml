# A glass tube, bent along the walk and lit.
version: 1
simulation: {kind: walk, limit: 200}
canvas: {background: "#030208", margin: 8%}
layers:
  - mark: path
    curve: 1
    width: 0.09
    color: {by: step, palette: 19e3ff-7a5cff-ff2e9a-ffb347, at: along}
    glow: {radius: 0.6, strength: 1.5}
  - {mark: path, name: core, curve: 1, width: 0.03, color: "#ffffffb0"}
outputs: [{format: png, size: A2}]
