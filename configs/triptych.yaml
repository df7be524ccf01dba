# Three leapers side by side, under one title and one legend.
version: 1
canvas: {background: "#f4efe4", margin: {top: 1%, left: 1%, right: 1%, bottom: 12%}}
layers:
  - {mark: path, width: 0.32, color: {by: step, palette: ["#e2a33b", "#c8402b", "#6d2f66", "#16264d"]}}
  - {mark: text, font: serif, italic: true, size: 3.8%, text: "the {piece}, {moves:,} moves"}
panels: {simulation.piece: [knight, camel, zebra]}
layout: {columns: 3, gap: 4%, margin: {top: 21%, bottom: 15%, left: 8%, right: 8%}, share: color}
overlay:
  - {mark: text, name: title, text: Three Leapers, font: serif, size: 6.5%, position: top}
  - mark: text
    below: title
    font: serif
    size: 2.1%
    text: Each jumps to the lowest square that it has not yet seen, until there is none.
  - {mark: legend, title: move, font: serif}
outputs: [{format: png, size: 700x350mm}]
