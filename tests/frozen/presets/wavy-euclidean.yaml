# The same wave by straight-line distance: rings in place of diamonds.
extends: wavy.yaml
set:
  layers.path.color.by: euclidean
  layers.path.color.wave.length: 27
  layers.path.color.at: along
