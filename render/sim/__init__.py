"""The mathematics: boards, pieces and games. It knows nothing of drawing or pixels.

`run` defines the two base classes: a `Simulation` holds a game's settings, and playing it gives a
`Run`. `games` lists the kinds of simulation, which live in `walk` and `factions`. They are built
from `numberings`, `board` and `pieces`. `storage` holds the cells of a game of factions, `tables`
reads the user's own numbers, and `analysis` answers questions about a finished run.

A cell has three names: its coordinates (x, y); its *index*, which counts from 0 along the
numbering; and its *label*, which users see, and which is the index plus `board.first`.
"""
