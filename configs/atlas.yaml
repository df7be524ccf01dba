# Twelve leapers and their walks, like a plate in a natural history.
version: 1
canvas: {background: "#f1ead8", margin: {top: 3%, left: 3%, right: 3%, bottom: 21%}}
layers:
  - mark: path
    width: 0.25
    color: {by: euclidean, palette: ["#c9922e", "#a5432a", "#35553f", "#22313f"]}
  - {mark: text, name: name, text: "{piece}", font: serif, italic: true, size: 6%, color: "#2b2620"}
  - {mark: text, below: name, font: serif, size: 4%, color: "#5b5244",
     text: "trapped on {last:,} after {moves:,} moves"}
panels:
  simulation.piece: [knight, camel, giraffe, [1, 5], [1, 6], zebra,
                     [2, 5], [2, 7], antelope, [3, 5], [4, 5], [5, 6]]
layout: {columns: 3, gap: 2%, margin: {top: 19%, bottom: 15%, left: 9%, right: 9%}}
overlay:
  - {mark: rule, color: "#2b2620", width: 0.1%,
     points: [[0.05, 0.035], [0.95, 0.035], [0.95, 0.965], [0.05, 0.965], [0.05, 0.035]]}
  - {mark: text, name: plate, text: PLATE I, font: serif, size: 1.3%, spacing: 0.4,
     position: [0.5, 0.918], color: "#a5432a"}
  - {mark: text, below: plate, text: An Atlas of Trapped Leapers, font: serif, size: 4.4%,
     color: "#2b2620"}
  - mark: text
    font: serif
    size: 1.25%
    width: 70%
    position: [0.5, 0.073]
    align: center
    color: "#2b2620"
    text: >-
      The squares of an endless board are numbered in a spiral. A leaper starts on the first, and
      always jumps to the lowest that it has not visited. Each of these twelve walls itself in at
      last. They are drawn to one size, and coloured by their distance from home.
outputs: [{format: pdf, size: A2}, {format: png, size: A2}]
