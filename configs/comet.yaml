# A comet flies the knight's route, and the camera draws back to fit all that it has flown.
version: 1
simulation: {kind: walk, limit: 1000}
canvas: {background: "#050514", margin: 3%}
camera: {center: shown, span: shown}
layers:
  - mark: path
    name: wake
    smooth: 1.1
    curve: 1
    width: 0.08
    color: {by: age, domain: [0, 900], palette: 9a55f0-4468e0-1f8fb8}
  - mark: path
    name: tail
    smooth: 1.1
    curve: 1
    where: age < 7 + 1.6 * sqrt(step)
    width: {by: &tail "(age / (7 + 1.6 * sqrt(step))) ^ 0.4", domain: [0, 1], range: [1.8, 0.05], at: along}
    color: {by: *tail, domain: [0.2, 1], palette: ffffff-ffe9a8-ffa04c-f5457e-9a55f0, at: along}
    opacity: {by: *tail, domain: [0.85, 1], range: [1, 0], at: along}
    glow: {radius: 0.7, strength: 1.3}
animation:
  duration: 16
  tracks:
    reveal: {0: 45, 3: 110, 6: 225, 9: 400, 12: 640, 14.5: 940, 16: {value: 100%, ease: out}}
    layers.tail.width.range: [[0.55, 0.03], [1.8, 0.05]]
outputs: [{format: png, size: 2160}, {format: mp4, size: 1080}]
