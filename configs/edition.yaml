# An edition of fifty numbered prints. Each knight starts on another square, and no two look alike.
version: 1
canvas: {background: "#f4efe4", margin: {top: 12%, left: 10%, right: 10%, bottom: 22%}}
layers:
  - mark: path
    smooth: 0.6
    width: 0.3
    color: {by: step, wave: {length: 1400}, palette: paper, at: along}
  - {mark: dots, at: end, width: 1.2, color: "#15161f"}
  - {mark: text, name: title, text: "The Knight from {start}", font: serif, size: 3.4%,
     position: bottom-left}
  - {mark: text, below: title, font: serif, italic: true, size: 1.8%,
     text: "trapped on {last:,} after {moves:,} moves"}
  - {mark: text, name: number, text: "{n:02} / {count}", font: serif, size: 2.2%,
     position: bottom-right, color: "#c8402b"}
sweep:
  simulation.start: {from: 1, to: 400, steps: 400}
sample: {count: 50, distinct: true}
sheet: {columns: 10}
outputs: [{format: png, size: A4}]
