"""The picture on the studio's page.

`painter` draws it with the same code as an export. `handles` finds what can be dragged on it.
`inspection` pans, zooms and reads squares, without changing the scene. `pens` draws a
plotter's file, `sound` mixes the film's sound, and `cancellation` stops any work that is overtaken.
"""
