# Alfils against dromedaries: a crystal that grows along one diagonal.
simulation:
  kind: factions
  window: 799
  factions:
    - {name: alfils, piece: alfil, color: "#12284a"}
    - {name: dromedaries, piece: dromedary, color: "#2fa8a8"}
