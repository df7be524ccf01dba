# A knight that always jumps as near to the centre as it can: a disc of 22,325 moves.
simulation: {kind: walk, choose: euclidean}
layers:
  - mark: path
    width: 0.3
    color: {by: "euclidean / 34 + angle", wave: {length: 1}, palette: night}
