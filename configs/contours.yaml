# Three armies' lands, each ploughed inwards from its edge.
version: 1
simulation:
  kind: factions
  board: {size: 51}
  factions:
    - {name: indigo, color: "#1f2a5a", piece: knight}
    - {name: rust, color: "#e4572e", piece: wazir}
    - {name: ochre, color: "#e9b430", piece: ferz}
canvas: {background: "#f6f1e7", margin: 7%}
layers:
  - {mark: regions, inset: 0.12, round: 0.5, hatch: {angle: contour, spacing: 0.9, width: 0.5}}
outputs: [{format: png, size: A2}]
