"""The game of rival factions, which take turns to place pieces where no rival attacks.

`simulation` has the settings and the result. `kernel` plays the turns, and `driver` gives it memory
and moves the finished cells into a `Territory`.
"""
