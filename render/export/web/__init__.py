"""Pictures that are explored in a browser: the parts of the formats `html` and `dzi`.

`tiles.py` cuts a picture into the tiles of an image pyramid, for both formats. The rest is for
`html`. `stored_picture.py` compresses those tiles to fit a budget. `boards.py` packs each panel's
game, with `owners.py` and `columns.py`. `document.py` puts it all in one file.

`static/` holds the page's template, styles and scripts, which have no build step. Start reading at
`static/page.js`. The studio uses `static/pan_zoom.js` too.
"""

from pathlib import Path

# The folder of scripts and styles.
STATIC = Path(__file__).with_name("static")
