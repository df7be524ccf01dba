# One step at a time, at random but never far outwards, and back again from every dead end.
version: 1
simulation: {piece: wazir, rank: floor(euclidean / 2) + random, backtrack: true, limit: 9000}
canvas: {background: "#10302b", margin: 6%}
layers:
  - mark: path
    width: 0.48
    color: {by: euclidean, palette: ["#fff3cf", "#e6b84f", "#6fae7b"], at: along}
outputs: [{format: png, size: 4320}]
