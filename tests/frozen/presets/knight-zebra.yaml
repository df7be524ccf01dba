# Knights against zebras: a maze of shifting front lines.
simulation:
  kind: factions
  window: 599
  factions:
    - {name: knights, piece: knight, color: "#16264d"}
    - {name: zebras, piece: zebra, color: "#e2a83d"}
