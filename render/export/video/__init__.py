"""Encodes films.

`film.py` has the base classes of the moving formats. `ffmpeg.py` runs ffmpeg, and `audio.py` uses
it to read sound files and to keep a mix from clipping. `loudness.py` meters and limits a mix, with
the slow gains of `envelopes.py`. `x264.py` chooses the H.264 encoder's settings. `yuv.py` converts
frames to video's colour space, with a compiled kernel in `yuv_kernel.py` for long films.
"""
