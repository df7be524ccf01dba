flags: [-h, --help, -o, --output, --set, --size, --format, --draft, --range, --watch, --check, --print,
  --jobs, --resume, --scheduler, --studio, --port, --list, --new, --schema, -q, --quiet, --version]
python:
  RenderError: []
  Run: [facts, labels, cells, factions, complexity]
  Scene: [name, set, to_yaml]
  SceneError: []
  frame: [scene, size, time]
  load: [scene, set]
  simulate: [scene]
  write: [scene, output, size, formats]
csv: {walk: 'step,label,x,y', factions: 'step,label,x,y,faction', walkers: 'step,label,x,y,walker',
  route: 'step,label,x,y'}
json:
  walk: [stop, squares, moves, last, x, y, highest]
  factions: [stop, pieces, counts]
  walkers: [stop, squares, moves, last, x, y, highest, walkers]
  route: [stop, squares, moves, last, x, y, highest]
games:
  walk: {kind: walk, limit: 3}
  factions: {kind: factions, limit: 3}
  walkers:
    kind: walk
    limit: 3
    walkers:
    - red
    - {name: blue, start: 2}
  route:
    kind: route
    labels: [1, 10, 3]
manifest: file,simulation.piece,stop,squares,moves,last,x,y,highest,n,same_as
routes: [start, open, disk, save, draft, drafts, restore, uses, scene, picture, progress, square, sound,
  choices, thumbnail, export-plan, export-picture, export, export-status, drop, download]
lists:
  presets: [agate, alfil-dromedary, antelope, armies, atlas, contours, edition, embroidery, euclidean-walk,
    explore, first-move, hex-chase, hex-walk, ink, islands, knight-zebra, labyrinth, leapers, long-leaper,
    melt, neon, pinwheel, plotter, poster, prime-rook, primes, red-black, red-black-9, red-black-99,
    red-black-corner, red-black-film, red-black-zoom, reel, ribbons, riso, rose, second-move, shards,
    silk, spiral-7, spiral-arrow, steps, story, three-factions, tour, trapped-film, trapped-plot, triptych,
    walk-5, wavy, wavy-draw, wavy-euclidean, woodcut]
  pieces: [wazir, ferz, dabbaba, knight, alfil, dromedary, camel, zebra, giraffe, antelope, king, rook,
    bishop, queen, nightrider, anywhere]
  palettes: [night, paper, classic, ember, glacier, viridis, magma, cividis, twilight, wheel]
  fields: [manhattan, euclidean, chebyshev, minkowski, angle, x, y, step, label, direction, faction,
    walker, random, visited, attacked, island, data]
  formats: [png, jpg, tiff, pdf, svg, mp4, gif, webm, webp, apng, mov, frames, srt, csv, json, bfile]
