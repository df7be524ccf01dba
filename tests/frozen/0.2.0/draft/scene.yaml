# A short walk.
simulation: {kind: walk, limit: 60}
layers: [{mark: path, width: 0.3}]
