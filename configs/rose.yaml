# A piece that jumps to the lowest prime within four squares draws a rose (OEIS A336494).
version: 1
simulation:
  piece: anywhere
  reach: 4
  # The rule repeats the reach, or there would be a warning that a longer one has a move.
  allow: prime(label) and max(abs(dx), abs(dy)) <= 4
canvas: {background: "#f6efe6", margin: 10%}
layers:
  - mark: path
    curve: 1
    taper: 8
    casing: 0.16
    width: {by: direction, wave: {length: 0.5}, range: [0.16, 0.6], at: along}
    color: {by: step, palette: ["#7a1026", "#d23c4e", "#e58c6a", "#4d7c4a", "#1f4a3c"], at: along}
outputs: [{format: png, size: A3}]
