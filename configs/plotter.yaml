# For a pen plotter with three pens: a walk, and the game of red and black.
version: 1
canvas: {background: "#fbf9f3", margin: 4%}
panels:
  - name: walk
    layers: [{mark: path, color: "#1f5fa8", width: 0.4mm, smooth: 0.5}]
  - name: game
    simulation:
      kind: factions
      board: {size: 99}
      factions: [{name: black, color: "#1d1d24"}, {name: red, color: "#c22f27"}]
    layers: [{mark: regions, round: 0.3, hatch: {spacing: 0.6}, outline: {color: {by: faction}}}]
layout: {columns: 2, margin: {top: 10%, bottom: 18%, left: 6%, right: 6%}}
overlay:
  - {mark: text, text: ONE KNIGHT AND MANY, size: 3%, spacing: 0.3, color: "#1d1d24"}
outputs: [{format: svg, size: A3 landscape, pens: true, pen: 0.4mm}]
