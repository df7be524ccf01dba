# One knight tours the page, and glows inside the letters. Try --set data.text=Hello.
version: 1
data: {text: "&", font: serif, weight: 800, italic: true, span: 90}
simulation:
  board: {size: 155, where: abs(x) <= 55}
  start: 24003  # a corner
  rank: [exits, -euclidean]
canvas: {background: "#10263a"}
camera: {center: [0, 0], span: 104}
layers:
  - mark: path
    name: paper
    smooth: 0.7
    curve: 1
    width: 0.11
    color: {by: y, palette: ["#23808a", "#3f5ca6"], at: along}
  - mark: path
    name: letters
    smooth: 0.7
    curve: 1
    width: {by: data, domain: [0.9, 0.3], range: [0, 0.42], at: along}
    color: {by: y, domain: [-45, 45], palette: ["#e8452f", "#ff9a3c", "#ffe9b0"], at: along}
outputs: [{format: png, size: A2}]
