"""The colouring: each square in turn gets the least number that it does not attack.

`simulation` has the settings and the result. `driver` makes the arrays for `kernel`, which finds
the numbers. `edge` finds out whether the edge of a custom board may have changed them.
"""
