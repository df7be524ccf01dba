"""Walks, and routes that were computed elsewhere.

`walkers` declares a walk's settings, and `simulation` checks and plays them. A lone leaper with no
formulas is played by `plain_kernel`, and every other walk by `rule_kernel`, whose formulas read the
`rule_variables`. Each kernel has a driver that gives it memory, and both keep their squares in the
hash table of `visited`. They share `kernel_board` and `distances` too. `crossings` indexes the
moves for the rule variable `crosses`.

`imported_route` reads a route from the user's table. Either way, the result is the `RouteRun` of
`routes`. A walk that is played only for its facts keeps a `tally` in place of its route.
"""
