# A walk inside a picture, in a kaleidoscope that wraps round the page.
version: 1
data: {image: sky.png, span: 21}
simulation: {board: {where: data > 0.2}, rank: exits, backtrack: true, limit: 120}
symmetry: {copies: 3, mirror: true, wedge: true}
canvas: {wrap: half-drop}
camera: {span: 16}
layers:
  - {mark: path, color: picture, curve: 1, width: {by: data, range: [0.1, 0.5], at: along}}
