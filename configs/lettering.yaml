# One knight covers the page, and its line swells and catches fire wherever it crosses a letter.
version: 1
data: {text: "&", font: serif, weight: 800, italic: true, span: 92}
simulation:
  board: {where: abs(x) <= 55 and abs(y) <= 77, size: 155}
  rank: [exits, -euclidean]
canvas: {background: "#10263a"}
camera: {center: [0, 0], span: 104}
layers:
  - {mark: path, name: ground, smooth: 0.7, curve: 1, width: 0.1, color: {by: y, palette: ["#1f6f78", "#35508f"], at: along}}
  - mark: path
    name: letters
    smooth: 0.7
    curve: 1
    width: {by: data, domain: [0.9, 0.3], range: [0, 0.42], at: along}
    color: {by: y, domain: [-45, 45], palette: ["#e8452f", "#ff9a3c", "#ffe9b0"], at: along}
outputs: [{format: png, size: A2}]
