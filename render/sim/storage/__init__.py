"""Compact storage for which faction owns each cell of a game, up to 10^14 cells.

A `Territory`, in `territory.py`, is a list of compressed `blocks`. Each covers a range of indices,
and so a band of rings, as either bitmaps or `run_lengths`. `tally.py` and `tally_kernel.py` count a
block's pieces in the bins of a picture, by following the straight `stretches` of its rings.
`rings.py` counts them ring by ring.
"""
