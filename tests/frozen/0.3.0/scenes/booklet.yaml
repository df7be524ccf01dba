# A document with a page for each shot, and a legend of labelled layers.
version: 1
simulation: {limit: 30}
canvas: {background: white}
layers:
  - {mark: path, color: black, label: route}
  - {mark: legend, size: 6%, counts: true}
shots:
  - {duration: 1}
  - {duration: 1, simulation: {piece: camel}}
outputs: [{format: pdf, size: 50mm, pages: shots}, {format: dzi, size: 64}]
