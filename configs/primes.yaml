# Ulam's spiral from 41, where Euler's primes line up. Other numbers are sized by their divisors.
version: 1
simulation: {kind: walk, board: {first: 41}, limit: 0}
canvas: {background: "#ffd200"}
camera: {span: 81}
layers:
  - mark: dots
    name: composites
    of: board
    where: not prime(label)
    shape: ring
    width: {by: sqrt(divisors(label)), domain: [1.5, 7], range: [0.15, 1.1]}
    color: "#e08a00"
  - {mark: dots, name: primes, of: board, where: prime(label), width: 1.3, color: "#141414"}
outputs: [{format: png, size: A2}]
