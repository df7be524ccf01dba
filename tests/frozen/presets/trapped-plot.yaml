# The whole path as a plot, with its start and its trap marked.
version: 1
simulation: walk
canvas: {background: "#fbf9f4", margin: 12%}
layers:
  - {mark: axes}
  - mark: path
    width: 0.11
    color: {by: step, palette: ["#16264d", "#1f6f8b", "#5fa89a", "#d9a441"]}
  - {mark: dots, name: rings, at: [start, end], width: 1.9, color: "#fbf9f4"}
  - {mark: dots, name: start, at: start, width: 1.3, color: "#16264d"}
  - {mark: dots, name: trap, at: end, width: 1.3, color: "#d5301c"}
  - {mark: text, position: top, size: 2.8%, text: "Trapped on square {last} after {moves} moves"}
outputs:
  - {format: png, size: 2160}
