"""The mathematics: boards, pieces and games. It knows nothing of drawing or pixels.

`run` defines the two base classes: a `Simulation` holds a game's settings, and playing it gives a
`Run`. `games` lists the kinds of simulation, which live in `walk`, `factions` and `colouring`. They
are built from `board` and `pieces`. A board's `labelling` is one of `numberings`, `hilbert` or
`custom_labelling`, and its `region` says which squares it has. `storage` holds the cells of a game
of factions, `tables` reads the user's own numbers, and `analysis` answers questions about a
finished run.

A cell has three names: its coordinates (x, y); its *index*, which counts from 0 along the
labelling; and its *label*, which users see. Labels may have gaps, so only `Region` converts them.
"""
