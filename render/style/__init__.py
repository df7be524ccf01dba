"""Turns a finished run into shapes, in the style that a scene asks for.

`marks` has one module for each way of drawing, and is the place to start. `layers` has the base
classes and the geometry that marks are built from. `scales` turns fields, such as the distance from
the centre, into colours, widths and opacities. `text` chooses fonts and sets type. `samples` and
`run_samples` describe the points at which fields are read, `margins` the space around the art, and
`positions` the places on the page. `image_files` decodes the pictures that a scene places, and
`layer_type` reads a layer of any mark.
"""
