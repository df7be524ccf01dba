"""Pictures that are explored in a browser.

`static/` holds the files that a browser gets, which have no build step. The studio uses
`static/pan_zoom.js` too.
"""

from pathlib import Path

# The folder of scripts and styles.
STATIC = Path(__file__).with_name("static")
