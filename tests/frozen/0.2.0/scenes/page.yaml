# Panels, an overlay, lengths in mm and an edition.
version: 1
simulation: {kind: walk, limit: 120}
canvas: {background: "#f4efe4"}
layers:
  - {mark: path, width: 0.9mm, color: {by: step, palette: paper}}
  - {mark: text, text: "{piece}", size: 9%}
panels:
  - {name: left}
  - {name: right, simulation: {piece: zebra}, set: {layers.path.width: 0.15}}
layout: {margin: {top: 6mm, bottom: 22%}, gap: 3mm, share: [scale, color]}
overlay:
  - {mark: legend, title: move}
  - {mark: rule}
  - {mark: text, text: "{n}/{count}", font: serif, size: 12pt, position: top-right}
edition: {n: 3, count: 12}
outputs: [{format: png, size: 100x100mm, dpi: 50}]
