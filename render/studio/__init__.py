"""The studio: an editor for scenes that runs in the user's browser.

The scene's YAML text is the only state that matters. The page sends that text with each request,
and the server answers with an edited text, a description of the controls, or a picture.

- `page/` is the HTML, CSS and JavaScript. It draws no part of the picture, and knows no settings.
- `server/` holds the routes, the open files and the exports.
- `controls/` describes the controls, the timeline and the thumbnails that a scene should have.
- `edit/` turns what the user did to a control into the smallest change to the text.
- `preview/` paints the picture, and says what can be dragged on it.
- `trees.py` has the helpers for paths and YAML nodes that all of those use.
"""
