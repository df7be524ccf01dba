# The finished 99 × 99 board, where the first islands form.
extends: red-black.yaml
simulation: {board: {size: 99}}
outputs:
  - {format: png, size: 2475}   # 20 pixels a square, inside the margin
