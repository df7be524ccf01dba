simulation: walk
