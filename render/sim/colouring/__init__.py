"""The colouring: each square in turn gets the least number that it does not attack.

`simulation` has the settings and the result. `driver` lists the squares and makes the arrays for
`kernel`, which finds the numbers.
"""
