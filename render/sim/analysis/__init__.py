"""What can be worked out from a finished run.

`lookup` answers questions about any square, `patches` finds the connected areas of one owner, and
`complexity` scores how varied the picture is.
"""
