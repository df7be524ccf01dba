# A photograph engraved by one knight's walk. Try your own with --set data.image=me.jpg.
version: 1
data: {image: carved-knight, span: 141, equalize: true}
simulation:
  # The board is the picture, whatever its shape, and the knight leaves no square out.
  board: {where: data >= 0}
  backtrack: true
  # It keeps to parallel lines across the middle, and unravels towards the corners.
  rank: [dx != 2 * dy and euclidean < 58, abs(x - 2 * y)]
  # It leaves the line that it starts on only to the right, or a scar would cross the face.
  allow: dx == 2 * dy or x > dx or x - dx != 2 * (y - dy)
canvas: {background: "#f6efdf", margin: 0}
layers:
  - mark: path
    smooth: 0.4
    curve: 1
    color: "#141826"
    width: {by: data, domain: [0.03, 0.92], range: [0.44, 0.015], at: along}
outputs: [{format: png, size: A2}]
