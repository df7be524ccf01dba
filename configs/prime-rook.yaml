# A rook that may stop only on primes, and takes the nearest, as a transit map (OEIS A336413).
version: 1
simulation: {piece: rook, allow: prime(label), rank: dx^2 + dy^2}
canvas: {background: "#f7f5ef", margin: 8%}
layers:
  - mark: path
    width: 0.8
    casing: 0.25
    color: {by: step, steps: 6, palette: ["#d5301c", "#f0a81c", "#2c9a5b", "#1787c9", "#7a3f9d"]}
  - {mark: dots, name: stations, width: 1.45, color: "#15161f"}
  - {mark: dots, width: 0.9, color: white}
outputs: [{format: png, size: A3}]
