# Red and black knights on a trillion squares, from single pieces to the edge, through the lens.
version: 1
simulation:
  kind: factions
  window: 1000001
  factions: [{name: black, color: "#1d1d24"}, {name: red, color: "#c22f27"}]
canvas: {background: "#f4efe4", margin: {top: 8%, left: 8%, right: 8%, bottom: 49.4%}}
camera: {lens: {core: 30}}
layers:
  - cells
  - {mark: text, name: near, text: "1,000 squares out", at: [1000, 1000],
     font: serif, italic: true, size: 0.8%, color: "#f4efe4", background: transparent}
  - {mark: text, name: further, text: "10,000", at: [10000, 10000],
     font: serif, italic: true, size: 0.8%, color: "#f4efe4", background: transparent}
  - {mark: text, name: far, text: "100,000", at: [100000, 100000],
     font: serif, italic: true, size: 0.8%, color: "#f4efe4", background: transparent}
  - {mark: text, name: title, text: ALL SCALES AT ONCE, position: [0.5, 0.255], size: 3.4%,
     spacing: 0.42, color: "#1d1d24"}
  - {mark: text, name: caption, position: [0.5, 0.185], font: serif, size: 1.6%, color: "#4a4850",
     text: "Black and red knights take turns along a spiral of a trillion squares.\n\
       Each takes the first empty square that the other side does not attack.\n\
       The middle is magnified to show single knights, and the edge is 500,000 squares away."}
  - {mark: text, name: black, text: "{black:,} BLACK", position: [0.33, 0.075], size: 1.1%,
     spacing: 0.25, color: "#1d1d24"}
  - {mark: text, name: red, text: "{red:,} RED", position: [0.67, 0.075], size: 1.1%,
     spacing: 0.25, color: "#c22f27"}
outputs: [{format: png, size: A2}]
