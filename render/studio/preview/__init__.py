"""The picture on the studio's page.

`painter` draws it with the same code as an export. `handles` finds what can be dragged on it.
`inspection` pans, zooms and reads squares, without changing the scene.
"""
