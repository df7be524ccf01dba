flags: [-o, --output, --set, --size, --format, --draft, --watch, --check, --print, --jobs, --resume,
  --scheduler, --studio, --port, --list, --new, --schema, -q, --quiet, --version, -h, --help]
python:
  load: [scene, set]
  simulate: [scene]
  frame: [scene, size, time]
  write: [scene, output, size, formats]
  Scene: [name, set, to_yaml]
  Run: [facts, labels, cells, factions]
  RenderError: []
  SceneError: []
csv:
  walk: step,label,x,y
  factions: step,label,x,y,faction
json:
  walk: [stop, squares, moves, last, x, y, highest]
  factions: [stop, pieces, counts]
routes: [start, open, disk, scene, picture, thumbnail, square, save, export, export-status]
lists:
  pieces: [wazir, ferz, dabbaba, knight, alfil, dromedary, camel, zebra, giraffe, antelope, king,
    rook, bishop, queen, nightrider]
  palettes: [night, paper, classic, ember, glacier, viridis, magma, cividis, twilight, wheel]
  fields: [manhattan, euclidean, chebyshev, minkowski, angle, x, y, step, label, direction, faction]
