# Regions, hatching and links.
version: 1
simulation: {kind: factions, board: {size: 21}}
layers:
  - {mark: regions, where: island > 4, round: 0.5, outline: 0.1, hatch: {angle: contour, spacing: 0.8}}
  - {mark: links, where: island <= 4, width: 0.15}
