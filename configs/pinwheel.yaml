# The knight that shuns crowded squares lasts 513,316 moves. These are its first (OEIS A329520).
version: 1
simulation: {rank: "max(seen, 4)", limit: 5000}
canvas: {background: "#0b0d17", margin: 6%}
layers:
  - {mark: path, width: 0.3, color: {by: direction, wave: {length: 0.5}, palette: night}}
outputs: [{format: png, size: 4320}]
