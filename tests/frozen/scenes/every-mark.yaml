extends: wavy.yaml
set: {simulation.limit: 30, simulation.board: {kind: diamond, size: 9}}
camera: {center: follow, span: 12, rotate: 0.02}
trail: 25
layers:
  - {mark: cells, of: board}
  - cells
  - {mark: path, width: {by: step}, opacity: {by: "x * y", at: along}, color: {wave: 9}}
  - dots
  - labels
  - pieces
  - arrows
  - axes
  - {mark: text, text: "{last}", size: 6%}
outputs: [png, jpg, tiff, pdf, svg, mp4, gif, webm, webp, apng, mov, frames, csv, json]
