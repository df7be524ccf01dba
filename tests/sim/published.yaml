# Figures from the On-Line Encyclopedia of Integer Sequences (oeis.org, CC BY-SA 4.0).
# `by` names each entry's authors. `begins` lists the first labels, for each faction where there
# are any. `squares` counts the start. `last` is the trap. `at` maps a move to its label.

- oeis: A316667
  by: Daniël Karssen
  simulation: {kind: walk}
  squares: 2016
  last: 2084
  begins: [1, 10, 3, 6, 9, 4, 7, 2, 5, 8, 11, 14, 29, 32, 15, 12, 27, 24, 45, 20, 23, 44, 41, 18,
    35, 38, 19, 16, 33, 30, 53, 26, 47, 22, 43, 70, 21, 40, 17, 34, 13, 28, 25, 46, 75, 42, 69, 104,
    37, 62, 95, 58, 55, 86, 51, 48, 77, 114, 73, 108, 151, 68, 103, 64, 67, 36]

- oeis: A308312
  by: Sangeet Paul
  simulation:
    kind: walk
    board: {size: 1}
  last: 1

- oeis: A308312
  by: Sangeet Paul
  simulation:
    kind: walk
    board: {size: 3}
  last: 1

- oeis: A308312
  by: Sangeet Paul
  simulation:
    kind: walk
    board: {size: 5}
  last: 14

- oeis: A308312
  by: Sangeet Paul
  simulation:
    kind: walk
    board: {size: 9}
  last: 69

- oeis: A308312
  by: Sangeet Paul
  simulation:
    kind: walk
    board: {size: 55}
  last: 2978

- oeis: A308312
  by: Sangeet Paul
  simulation:
    kind: walk
    board: {size: 57}
  last: 2084

- oeis: A323749
  by: Jud McCranie
  simulation: {kind: walk, piece: camel}
  squares: 3723
  last: 7081

- oeis: A323749
  by: Jud McCranie
  simulation: {kind: walk, piece: zebra}
  squares: 4634
  last: 4698

- oeis: A323749
  by: Jud McCranie
  simulation: {kind: walk, piece: giraffe}
  squares: 13103
  last: 10847

- oeis: A323749
  by: Jud McCranie
  simulation:
    kind: walk
    piece: [2, 4]
  squares: 2016
  last: 8399

- oeis: A323749
  by: Jud McCranie
  simulation: {kind: walk, piece: antelope}
  squares: 1888
  last: 1164

- oeis: A323749
  by: Jud McCranie
  simulation:
    kind: walk
    piece: [1, 7]
  squares: 101250
  last: 202891

- oeis: A323469
  by: Rémy Sigrist
  simulation:
    kind: walk
    piece: [1, 12]
  squares: 646728
  last: 604328

- oeis: A309918
  by: Scott R. Shannon
  simulation: {kind: walk, start: 2}
  squares: 880
  last: 711

- oeis: A309918
  by: Scott R. Shannon
  simulation: {kind: walk, start: 76}
  squares: 263
  last: 150

- oeis: A309918
  by: Scott R. Shannon
  simulation: {kind: walk, start: 11509}
  squares: 21346
  last: 23134

- oeis: A316588
  by: Daniël Karssen
  simulation:
    kind: walk
    board: {kind: diagonal}
  squares: 2402
  last: 1378
  begins: [1, 8, 6, 2, 12, 9, 4, 3, 13, 7, 5, 10, 26, 18, 11, 30, 24, 16, 38, 31, 22, 17, 25, 20,
    28, 34, 14, 21, 43, 33]

- oeis: A329022
  by: Scott R. Shannon
  simulation:
    kind: walk
    board: {kind: diamond}
  squares: 3723
  last: 3541
  begins: [1, 14, 7, 3, 6, 4, 8, 5, 10, 2, 9, 17, 28, 43, 13, 15, 26, 24, 11, 20, 32, 48, 29, 44,
    63, 25, 12, 21, 34, 18]

- oeis: A327131
  by: Sangeet Paul
  simulation:
    kind: walk
    board: {kind: hex}
  squares: 83966
  last: 72085
  begins: [1, 20, 6, 9, 4, 8, 5, 10, 13, 2, 14, 7, 11, 22, 3, 15, 12, 23, 26, 29, 16, 19, 34, 54,
    17, 31, 50, 47, 24, 21]

- oeis: A326924
  by: M. F. Hasler
  simulation:
    kind: walk
    choose: euclidean
    board: {first: 0}
  squares: 22326
  last: 25983

- oeis: A328908
  by: M. F. Hasler
  simulation:
    kind: walk
    choose: manhattan
    board: {first: 0}
  squares: 1092367
  last: 1165672
  at: {73: 175, 1000: 816, 10000: 15560, 100000: 135634, 1000000: 995288}

- oeis: A323809
  by: Daniël Karssen, M. F. Hasler
  simulation:
    kind: walk
    backtrack: true
    limit: 24000
    board: {first: 0}
  at: {2015: 2083, 2016: 2466, 2017: 2667, 23044: 25808, 23045: 27111, 23046: 28446, 23047: 29123}

- oeis: A392177, A392178
  by: Jonas Karlsson, N. J. A. Sloane
  simulation: {kind: factions, limit: 400}
  begins:
    black: [0, 2, 5, 9, 11, 15, 20, 21, 30, 31, 36, 40, 42, 47, 48, 50, 56, 61, 65, 67, 69, 70, 71,
      75, 76, 81, 83, 85, 87, 89, 93, 99, 109, 110, 111, 112, 116, 117, 126, 132, 133, 138, 144, 148,
      150, 152, 154, 156, 161, 162, 176, 180, 182, 187, 193, 197, 199, 201, 203, 205, 207, 208, 209,
      211, 213, 214, 219, 229, 231, 233, 235, 237, 238, 239, 243]
    red: [1, 3, 4, 6, 10, 12, 24, 25, 34, 35, 37, 41, 44, 49, 55, 57, 58, 63, 64, 66, 68, 72, 78,
      82, 84, 86, 88, 90, 95, 96, 114, 115, 120, 121, 127, 136, 137, 139, 141, 142, 143, 145, 147,
      149, 155, 164, 167, 169, 171, 175, 181, 184, 189, 190, 195, 196, 198, 200, 202, 204, 210, 216,
      221, 222, 223, 224, 225, 226, 227, 228, 230, 232, 234, 236]

- oeis: A308885
  by: N. J. A. Sloane
  simulation:
    kind: factions
    limit: 100
    factions:
    - name: black
      avoids: [black]
  begins:
    black: [0, 1, 2, 3, 20, 25, 30, 35, 36, 37, 40, 41, 42, 47, 48, 49, 54, 55, 56, 63, 65, 70, 79,
      88, 94, 95, 110, 112, 114, 115]

- oeis: A393450
  by: Jonas Karlsson, N. J. A. Sloane
  simulation:
    kind: factions
    limit: 200
    factions:
    - {name: black, piece: king}
    - {name: red, piece: king}
  begins:
    black: [0, 2, 5, 6, 11, 12, 13, 18, 19, 20, 21, 28, 29, 30, 31, 32, 39, 40, 41, 42, 43, 44, 53,
      54, 55, 56, 57, 58, 59, 68]

- oeis: A395348
  by: Jonas Karlsson, N. J. A. Sloane, Michael S. Branicky
  simulation:
    kind: factions
    limit: 100
    factions:
    - {name: black, piece: queen}
    - {name: red, piece: queen}
  begins:
    black: [0, 2, 18, 28, 38, 52, 68, 86, 104, 126, 150, 176, 202, 232, 264, 298, 332, 370, 410, 452,
      494, 540, 588, 638]

- oeis: A400005
  by: Rémy Sigrist
  simulation:
    kind: factions
    limit: 300
    factions: [red, green, blue]
  begins:
    red: [0, 3, 10, 11, 18, 23, 25, 30, 34, 41, 44, 46, 48, 52, 59, 68, 82, 83, 89, 92, 115, 117,
      119, 121, 126, 132, 150, 155]

- oeis: A395365
  by: Jonas Karlsson, N. J. A. Sloane
  simulation:
    kind: factions
    limit: 200
    board: {kind: hex}
  begins:
    black: [0, 2, 4, 6, 10, 14, 18, 20, 21, 22, 26, 27, 33, 34, 44, 61, 65, 69, 71, 75, 79, 81, 85,
      89, 94, 95, 97, 98, 106, 107]

- oeis: A396656
  by: Nick J. Nauta
  simulation:
    kind: factions
    limit: 300
    board: {kind: hex}
    factions:
    - name: red
      avoids: [blue]
    - name: green
      avoids: [red]
    - name: blue
      avoids: [green]
  begins:
    red: [0, 3, 6, 7, 10, 13, 16, 25, 26, 32, 34, 41, 47, 52, 53, 68, 74, 75, 77, 83, 85, 89, 90,
      92, 96, 97, 102, 103, 113, 115]
