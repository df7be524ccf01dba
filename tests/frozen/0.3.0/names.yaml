flags: [--check, --draft, --format, --games, --help, --jobs, --list, --new, --output, --plugin, --port,
  --print, --quiet, --range, --resume, --scheduler, --schema, --set, --size, --studio, --version, --watch,
  -h, -o, -q]
python:
  Color: []
  Drawing: [time, shown, first, line, polygon, circles, text]
  Film: []
  RenderError: []
  Run: [facts, labels, cells, points, factions, values, complexity]
  Scene: [name, set, to_yaml]
  SceneError: []
  field: [definition]
  film: [scene, size]
  frame: [scene, size, time]
  function: [definition]
  load: [scene, set]
  mark: [definition]
  simulate: [scene]
  write: [scene, output, size, formats]
games:
  colouring: {kind: colouring, window: 3}
csv: {colouring: 'step,label,x,y,value'}
json:
  colouring: [stop, squares, colours, highest, zeros]
rings: ring,black,red,empty,changes
routes: [start, open, disk, save, draft, drafts, restore, leave, uses, scene, picture, progress, square,
  sound, waveforms, schema, choices, thumbnail, export-plan, export-picture, export, export-status, exports,
  drop, download]
lists:
  presets: [agate, alfil-dromedary, all-scales, antelope, armies, atlas, comet, contours, edition, embroidery,
    euclidean-walk, explore, first-move, hex-chase, hex-walk, hilbert, ink, islands, knight-zebra, labyrinth,
    leapers, lettering, long-leaper, mandala, melt, neon, pawns, pinwheel, plotter, portrait, poster,
    powers-of-ten, prime-rook, primes, proof, queens, red-black, red-black-9, red-black-99, red-black-corner,
    red-black-film, red-black-zoom, reel, ribbons, riso, rose, second-move, shards, silk, spiral-7, spiral-arrow,
    steps, story, three-factions, tide, tour, trapped-film, trapped-plot, trillion, triptych, walk-5,
    wallpaper, wavy, wavy-draw, wavy-euclidean, woodcut, worksheet]
  pieces: [wazir, ferz, dabbaba, knight, alfil, dromedary, camel, zebra, giraffe, antelope, king, rook,
    bishop, queen, nightrider, anywhere]
  palettes: [night, paper, classic, ember, glacier, viridis, magma, cividis, twilight, wheel]
  marks: [path, cells, dots, fill, regions, links, labels, pieces, arrows, line, axes, frames, text, legend,
    scale, rule, image]
  fields: [manhattan, euclidean, chebyshev, minkowski, angle, x, y, step, label, direction, faction, walker,
    random, visited, attacked, island, data, value, time, progress, age]
  functions: [abs, sqrt, sin, cos, tan, tanh, exp, log, floor, ceil, round, sign, min, max, mod, hypot,
    atan2, if, noise, prime, divisors, digitsum, gcd, shared]
  formats: [png, jpg, tiff, pdf, svg, html, dzi, mp4, gif, webm, webp, apng, mov, frames, srt, csv, rings,
    json, bfile]
