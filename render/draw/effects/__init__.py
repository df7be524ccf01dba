"""Effects that change the pixels drawn so far: glow, paper grain and the dissolve between shots.

Each gives the same result however the page is cut into tiles. `gaussian` has the blurring and
resampling that glow and grain both use.
"""
