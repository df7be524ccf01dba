# A game through the lens, with markup and mathematics.
version: 1
simulation: {kind: factions, window: 61}
camera: {lens: {core: 6}}
font: Source Sans 3
canvas: {margin: 18%}
layers:
  - cells
  - {mark: text, markup: true, size: 7%, text: '*{pieces}* in [red](red), $a_{n+1}^2$'}
outputs: [{format: html, size: 200, title: A lens}]
