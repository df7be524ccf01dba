"""Plain words for the controls, and which of them come first."""

from __future__ import annotations

from render.schema.nodes import Node, word_of
from render.studio.trees import THINGS, Steps, at

# In the order in which they are shown. "owner.key" is for a key of one section or mark alone.
COMMON = {
    "shot.duration": "Seconds",
    "dissolve": "Dissolve in",
    "caption": "Caption",
    "layers": "Drawing",
    "simulation": "Game",
    "scene.reveal": "How much is shown",
    "canvas": "Paper",
    "overlay": "Text over the page",
    "panels": "Panels",
    "layout": "Panel layout",
    "camera": "View",
    "animation": "Film",
    "shots": "Shots",
    "sound": "Sound",
    "outputs": "Files",
    "text.text": "Words",
    "legend.title": "Title",
    "simulation.kind": "Kind",
    "piece": "Piece",
    "choose": "Goes to",
    "walk.limit": "Most moves",
    "factions": "Sides",
    "faction.name": "Name",
    "walker.name": "Name",
    "board": "Board",
    "board.kind": "Numbering",
    "board.size": "Squares across",
    "file": "File",
    "format": "Format",
    "color": "Colour",
    "palette": "Palette",
    "by": "Follows",
    "wave": "Waves",
    "length": "Length",
    "phase": "Shift",
    "range": "From and to",
    "font": "Font",
    "size": "Size",
    "position": "Place",
    "path.width": "Thickness",
    "links.width": "Thickness",
    "rule.width": "Thickness",
    "outline.width": "Thickness",
    "cells.width": "Size",
    "dots.width": "Size",
    "pieces.width": "Size",
    "shape": "Shape",
    "smooth": "Smoothing",
    "curve": "Round corners",
    "round": "Round corners",
    "outline": "Outline",
    "hatch": "Hatching",
    "hatch.spacing": "Spacing",
    "glow": "Glow",
    "radius": "Reach",
    "strength": "Strength",
    "canvas.background": "Colour",
    "margin": "Margin",
    "grain": "Grain",
    "amount": "Amount",
    "layout.columns": "Columns",
    "gap": "Gap",
    "span": "Squares across",
    "rotate": "Turn",
    "duration": "Seconds",
    "loop": "Loop",
    "notes": "Scale",
    "volume": "Volume",
    **{side: side.capitalize() for side in ("left", "right", "bottom")},
    "margin.top": "Top",
}
# These fold away. Any other key is shown under its own name.
_RARER = {
    "mark": "Drawn as",
    "where": "Only where",
    "of": "Of which",
    "p": "Exponent",
    "domain": "Values spanned",
    "hue": "Hue range",
    "value": "Brightness",
    "steps": "Bands",
    "color.at": "Read at",
    "width.at": "Read at",
    "opacity.at": "Read at",
    "text.at": "Points at",
    "center": "Centre",
    "reveal": "Shown",
    "trail": "Trail",
    "casing": "Gap at crossings",
    "from": "Appears at",
    "until": "Leaves at",
    "allow": "Only lands on",
    "rank": "Prefers lowest",
    "start": "First square",
    "backtrack": "Backs out",
    "avoids": "Keeps away from",
    "window": "Endless, cropped",
    "first": "Counts from",
    "leading": "Line spacing",
    "text.spacing": "Letter spacing",
    "text.width": "Wraps at",
    "text.background": "Plate",
    "clip": "Cut to",
    "hold": "Pause at the end",
    "max_bytes": "Size limit",
}
_ORDER = {name: place for place, name in enumerate(COMMON)}


def titled(owners: tuple[str, ...], key: str) -> tuple[str, int | None]:
    """A key's title, and its place among the common ones if it is one."""
    for name in (*(f"{owner}.{key}" for owner in owners), key):
        if name in COMMON or name in _RARER:
            return COMMON.get(name) or _RARER[name], _ORDER.get(name)
    return key.replace("_", " ").capitalize(), None


def described(tree: Node, steps: Steps) -> str:
    """For a sentence that says what went."""
    if steps[-2:-1] == ("tracks",):
        return f"the track of {steps[-1]}"
    if steps[-2:-1] == ("captions",):
        return f"the caption at {steps[-1]} s"
    if isinstance(steps[-1], int) and steps[-2] in THINGS:
        what = {"overlay": "layer", "sound": "sound"}.get(str(steps[-2]), str(steps[-2])[:-1])
        return f"the {what} {_name(tree, steps)}"
    ends = range(1, len(steps) + 1)
    words = (
        _name(tree, steps[:end]) if isinstance(steps[end - 1], int) else steps[end - 1]
        for end in ends
    )
    return ".".join(map(str, words))


def _name(tree: Node, item: Steps) -> str:
    names = (word_of(at(tree, (*item, *key))) for key in (("name",), ("mark",), ("format",), ()))
    return next(filter(None, names), str(item[-1]))
