# Published results that the further pieces, boards, games and b-files must reproduce.
# Source: the On-Line Encyclopedia of Integer Sequences (oeis.org, CC BY-SA 4.0); `by` credits
# each entry's authors. `simulation` is written as in a scene.
#
#   bfile    the settings of the b-file output; without it, the default b-file
#   begins   its first terms
#   terms    how many it has
#   last     its last term

# Boards.

# Rules that look at the route.
- oeis: A394363
  by: Scott R. Shannon
  simulation: {kind: walk, allow: not crosses}
  begins: [1,10,3,6,9,22,19,4,13,28,25,46,21,40,5,14,31,54,27,48,51,80,47,76,43,70,39,16,33,58,55,86,125,50,85,26,53]
  terms: 37
- oeis: A394387
  by: Scott R. Shannon
  simulation:
    kind: walk
    allow: >-
      if(abs(dx) == 2,
      times_at(x, y-dy) + times_at(x-dx/2, y-dy) == 0 or times_at(x-dx, y) + times_at(x-dx/2, y) == 0,
      times_at(x, y-dy) + times_at(x, y-dy/2) == 0 or times_at(x-dx, y) + times_at(x-dx, y-dy/2) == 0)
  begins: [1,10,3,6,9,22,19,4,13,2,27,12,31,14,5,34,17,40,7,42,45,8,25,46,75,72]
  terms: 88
  last: 90

# Colourings, and b-files with a term.
- oeis: A274641
  by: N. J. A. Sloane, after Zak Seidov and Kerry Mitchell
  simulation: {kind: colouring, piece: queen, window: 11}
  begins: [0,1,2,3,1,2,3,4,5,0,3,5,1,0,5,4,2,0,4,1,5,0,1,3,4,2,6,7,4,3,8,6,7,2,9,10,3,6,7,5,2,8,4,6,7,8,9,10,11,5]
- oeis: A308884
  by: N. J. A. Sloane
  simulation: {kind: colouring, piece: knight, window: 11}
  begins: [0,0,0,0,1,1,1,2,2,1,1,1,1,2,2,1,2,3,3,2,0,1,3,2,1,0,3,3,3,2,0,1,3,3,1,0,0,0,3,3,0,0,0,2,1,3,3,0,0,0]
- oeis: A395357
  by: N. J. A. Sloane
  simulation: {kind: factions, window: 11}
  bfile: {of: squares, offset: 0, term: "if(visited, label * (1 - 2 * faction), 0)"}
  begins: [0,-1,2,-3,-4,5,-6,0,0,9,-10,11,-12,0,0,15,0,0,0,0,20,21,0,0,-24,-25,0,0,0,0,30,31,0,0,-34,-35,36,-37]
- oeis: A392180
  by: N. J. A. Sloane
  simulation: {kind: factions, window: 11}
  bfile: {of: squares, offset: 0, term: "if(visited, 1 - 2 * faction, 0)", sum: true}
  begins: [1,0,1,0,-1,0,-1,-1,-1,0,-1,0,-1,-1,-1,0,0,0,0,0,1,2,2,2,1,0,0,0,0,0,1,2,2,2,1,0,1,0,0,0,1,0,1,1,0,0]
- oeis: A344230
  by: Roman Mecholsky
  simulation:
    kind: walk
    board: {kind: custom, where: x >= 0 and y >= 0, label: "if(y > x, y^2 + 2*y - x + 1, x^2 + y + 1)"}
  begins: [1,6,9,2,7,4,5,8,11,14,3,10,19,22,15,12,17,28,13,18,29,32,23,16,35,46]
  terms: 112
  last: 36
- oeis: A306527
  by: Scott R. Shannon
  simulation:
    kind: walk
    board:
      kind: custom
      where: y >= 0
      label: 2*chebyshev^2 - chebyshev + 1 + if(x == chebyshev, y, if(y == chebyshev, 2*y - x, 4*chebyshev - y))
  begins: [1,8,11,2,5,10,7,4,9,16,3,6,13,22,35,18,21,12,15,26,23,14,25,38,55,20]
  terms: 326
  last: 562
- oeis: A397052
  by: Rémy Sigrist
  simulation: {kind: factions, board: hilbert, limit: 400}
  begins: [0,2,5,7,10,15,17,20,25,31,32,33,36,41,44,47,48,51,58,61,65,71,72,74,81,83,84,86,97,98,100,101,104,105,111]
