# Published results that walks with rules must reproduce.
# Source: the On-Line Encyclopedia of Integer Sequences (oeis.org, CC BY-SA 4.0); `by` credits
# each entry's authors. `simulation` is written as in a scene.
#
#   begins   the first labels, in order (with walkers it may be given per walker)
#   squares  how many rows the CSV has: the starts included, and a square once for each visit
#   last     the label in the last row
#   at       the label at that step

# Ranking by the label.
- oeis: A330008
  by: Simon S. Gurvets
  simulation: {kind: walk, rank: "not prime(label)"}
  squares: 209
  last: 147
  begins: [1,10,3,6,17,4,7,2,5,8,11,14,29,32,61,16,19,22,41,18,37,62,139,60,13,28,9,12,31,54]
- oeis: A336092
  by: Scott R. Shannon
  simulation: {kind: walk, piece: king, rank: ["divisors(label)", "-label"]}
  squares: 21277
  last: 281747427
  at: {21207: 282486458}
  begins: [1,7,23,47,79,49,25,9,11,29,53,87,127,177,233,299,373,454,543,641,746,859,979,1109,1247,1393,1249,1111,983,863]
- oeis: A343563
  by: Scott R. Shannon
  simulation: {kind: walk, rank: "digitsum(label)"}
  squares: 791
  last: 69
  at: {625: 6112}
  begins: [1,10,3,30,11,4,13,2,5,20,23,6,21,40,105,202,103,100,141,250,315,190,251,140,61,14,31,12,15,32]
- oeis: A362027
  by: Scott R. Shannon
  simulation: {kind: walk, rank: "abs(label - here)"}
  squares: 130
  last: 50
  at: {116: 247}
  begins: [1,10,3,6,9,12,15,18,7,4,11,8,5,2,13,28,25,46,21,40,17,34,59,56,29,32,55,58,33,30]

# Allowing only some moves.
- oeis: A361377
  by: Jodi Spitz, Rémy Sigrist
  simulation: {kind: walk, allow: "gcd(label, here) == 1"}
  squares: 156
  begins: [1,10,3,8,5,2,7,4,9,22,19,16,33,58,13,28,25,46,21,40,17,6,23,20,39,70,43,76,47,26]
- oeis: A343530
  by: Scott R. Shannon, Eric Angelini
  simulation: {kind: walk, allow: "not shared(label, here, 4)"}
  squares: 13
  begins: [1,10,3,6,15,2,5,8,21,40,7,42,19]
- oeis: A358150
  by: Scott R. Shannon
  simulation: {kind: walk, allow: "label > step"}
  squares: 15767
  last: 15813
  at: {15524: 19363}
  begins: [1,10,3,6,9,12,15,18,35,14,11,24,27,48,23,20,39,36,61,32,29,52,25,28,51,80,47,76,43,70]
- oeis: A358278
  by: Scott R. Shannon, Eric Angelini
  simulation: {kind: walk, allow: "chebyshev != max(abs(x - dx), abs(y - dy))"}
  squares: 1455
  last: 1345
  at: {1373: 1996}
  begins: [1,10,3,16,33,4,11,8,19,38,5,14,29,2,13,28,9,12,27,24,7,18,35,60,15,6,17,34,59,30]
- oeis: A336038
  by: Scott R. Shannon
  simulation: {kind: walk, piece: king, allow: "dx != last_dx or dy != last_dy"}
  squares: 49
  last: 33
  begins: [1,2,3,4,6,5,15,14,12,11,9,8,22,7,19,18,16,17,35,34,60,32,13,29,28,10,25,24,46,23]
- oeis: A383187
  by: M. F. Hasler
  simulation: {kind: walk, piece: king, board: {kind: diamond, first: 0}, allow: "abs(label - here) >= 2", limit: 100}
  begins: [0,2,7,1,4,11,3,9,19,8,17,30,16,6,14,5,12,23,38,22,10,20,34,52,33,18,31,48,69,47]

# Looking one move ahead.
- oeis: A329520
  by: Scott R. Shannon
  simulation: {kind: walk, rank: "max(seen, 4)"}
  squares: 513317
- oeis: A329518
  by: Scott R. Shannon
  simulation: {kind: walk, rank: "exits == 0"}
  squares: 23015
  last: 25809
  at: {2015: 2668}

# Other numberings, as a rank. The first two put one digit of 0123456789101112... on each square.
- oeis: A326916
  by: M. F. Hasler
  simulation: {kind: walk, board: {first: 0}, choose: euclidean, rank: "if(label < 10, label, if(label < 190, (label // 2 + 5) // 10^(1 - label % 2), if(label < 2890, (label + 110) // 3 // 10^(2 - (label + 110) % 3), (label + 1110) // 4 // 10^(3 - (label + 1110) % 4)))) % 10"}
  squares: 1070
  begins: [0,11,14,31,28,51,10,13,34,95,190,247,312,385,244,133,242,239,376,301,372,233,370,295,232,173,228,367,230,171]
- oeis: A326413
  by: N. J. A. Sloane
  simulation: {kind: walk, board: {first: 0}, rank: ["if(label < 10, label, if(label < 190, (label // 2 + 5) // 10^(1 - label % 2), if(label < 2890, (label + 110) // 3 // 10^(2 - (label + 110) % 3), (label + 1110) // 4 // 10^(3 - (label + 1110) % 4)))) % 10", euclidean, x]}
  squares: 1217
- oeis: A341195
  by: Sander G. Huisman
  simulation: {kind: walk, allow: "y <= 0", rank: [manhattan, "if(manhattan % 2, -x, x)"]}
  squares: 4408

# Visits, and blocked squares.
- oeis: A306421
  by: Scott R. Shannon
  simulation: {kind: walk, visits: 2}
  squares: 244273
  last: 124561
- oeis: A377015
  by: Scott R. Shannon
  simulation: {kind: walk, visits: 100, rank: times, limit: 3000}
  at: {2015: 2084, 2016: 1733, 2038: 1, 2702: 1}
- oeis: A323714
  by: Sami Mäki
  simulation: {kind: walk, blocked: [2084, 2720, 3325]}
  last: 3753

# Riders. In the first two entries, the published number of steps includes the start.
- oeis: A336413
  by: Scott R. Shannon
  simulation: {kind: walk, piece: rook, allow: "prime(label)", rank: "dx^2 + dy^2"}
  squares: 350
  last: 2179
  begins: [1,2,3,5,7,41,43,109,107,103,37,193,191,97,101,199,197,683,677,673,1753,1747,1429,1427,887,883,661,659,881,877]
- oeis: A336447
  by: Scott R. Shannon
  simulation: {kind: walk, piece: rook, allow: "prime(label)"}
  squares: 134
  last: 863
  begins: [1,2,3,5,7,41,37,31,29,521,509,337,109,43,47,83,89,179,173,359,353,349,113,293,307,311,313,317,191,97]
- oeis: A316669
  by: Daniël Karssen
  simulation: {kind: walk, piece: queen, jump: true, board: {kind: diagonal}, limit: 70}
  begins: [1,2,3,5,4,6,9,7,8,10,14,11,12,13,15,20,16,17,18,19,21,27,22,23,24,25,26,28,35,29]

# Any square within reach.
- oeis: A336494, A336576
  by: Scott R. Shannon
  simulation: {kind: walk, piece: anywhere, reach: 4, allow: "prime(label)"}
  squares: 309
  last: 3331
- oeis: A347358
  by: Scott R. Shannon
  simulation: {kind: walk, piece: anywhere, reach: 20, allow: "prime(label) and gcd(dx, dy) == 1", limit: 70}
  begins: [1,2,3,11,5,13,29,17,7,19,31,23,37,53,41,61,43,59,47,71,83,67,89,73,101,79,107,127,97,131]

# Two walkers. White makes 3999 moves, and black is trapped on 4242 after 1879.
- oeis: A338288, A338289
  by: Andrew Smith
  simulation: {kind: walk, walkers: [white, {name: black, piece: knight, start: 1}]}
  squares: 5880
  last: 3606
  begins:
    white: [1,10,3,6,15,2,5,8,11,24,27,48,23,20,39,16,19,22,41,44,71,74,45,42,69,38,63,66,99,36]
    black: [1,12,9,4,7,18,35,14,29,32,55,28,13,34,17,40,21,46,25,50,79,26,47,76,43,70,105,148,65,98]

# Not from the OEIS, where we found no even board: Warnsdorff's rule makes a knight's tour.
- oeis: none
  by: computed for this project
  simulation: {kind: walk, board: {size: 8}, rank: exits}
  squares: 64
  last: 58
  begins: [1,18,37,62,17,64,35,38,63,34,59,56,29,52,49,24,45,42,19,16,39,20,43,22,41,44,7,40,21,46]
