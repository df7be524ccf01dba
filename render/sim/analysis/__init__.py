"""What can be worked out from a finished run.

`lookup` answers questions about any square, `patches` finds the connected areas of one owner,
`extent` says how much of the board goes with the run, and `complexity` scores how varied its
picture is.
"""
