"""Turns pictures and frames into files.

`output.py` has `Output`, the base class of every format, and explains how to add one. `still.py`
extends it for single pictures, `prepress.py` for pictures that go to a printing press, and
`video/film.py` for moving pictures. The formats themselves are in `formats/`.
`profiles.py` and `separation.py` convert colours to a press's inks, and the `pdf_` modules do to a
PDF what cairo cannot. `png_stream.py` writes a PNG in strips, `sizes.py` reads sizes and frame
rates, and `sequences.py` lists the squares of a b-file.

`recipe.py` embeds the scene in a file, so that the file can be rendered again, and
`page_recipes.py` does so for each page of a document. `files/` moves
finished files into place safely. `video/` holds the encoders, and is the only part of the program
that runs ffmpeg. `web/` makes the tiles and the scripts of pictures that are explored in a browser.

Checking a scene imports every format, so these modules import heavy libraries only when they write.
"""
