"""Describes the page's controls as JSON, for the JavaScript to build.

`form` makes a control for each setting from its declaration, with titles and menus from `labels`.
`timeline` lists a film's shots, captions and keyframes. `choices` offers ready-made edits, which
the page shows as thumbnails.
"""
