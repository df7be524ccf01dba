# A photograph engraved by one knight's walk. Try your own with --set data.image=me.jpg.
version: 1
data: {image: knight.jpg, span: 141, equalize: true}
simulation:
  board: {where: data >= 0}  # The board is the picture, whatever its shape.
  rank: abs(x - 2 * y)       # The knight keeps to long parallel lines,
  backtrack: true            # and leaves no square out.
canvas: {background: "#f4eddc", margin: 0}
layers:
  - mark: path
    smooth: 0.4
    curve: 1
    color: "#141826"
    width: {by: data, range: [0.44, 0.015], at: along}
outputs: [{format: png, size: A2}]
