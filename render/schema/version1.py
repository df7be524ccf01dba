"""What version 1 of the scene format had. Nothing here may ever change.

An omitted `mark`, `kind` or `format` is guessed from the keys beside it. If the guess read today's
keys, then giving `dots` a `size` would turn an old `{size: 0.3}` from labels into dots. So it reads
these, and takes the first entry that has every one of the keys.
"""

from collections.abc import Mapping

KeySets = Mapping[str, frozenset[str]]


def _key_sets(common: str, **own: str) -> KeySets:
    return {tag: frozenset(f"{common} {keys}".split()) for tag, keys in own.items()}


SIMULATION_KEYS = _key_sets(
    "kind board",
    walk="piece start choose backtrack limit",
    factions="factions window limit",
)
MARK_KEYS = _key_sets(
    "mark name opacity reveal trail color",
    path="width of arrow",
    cells="width of shades",
    dots="width at",
    labels="of show at size font",
    pieces="width",
    arrows="chosen width",
    axes="names grid size font",
    text="text size position align spacing font",
)
FORMAT_KEYS = _key_sets(
    "format name",
    png="size dpi bleed time",
    jpg="size dpi bleed time quality",
    tiff="size dpi bleed time",
    pdf="size dpi bleed time",
    svg="size dpi bleed time",
    mp4="size fps max_bytes quality",
    gif="size fps max_bytes quality repeat",
    webm="size fps max_bytes quality",
    webp="size fps max_bytes quality repeat",
    apng="size fps repeat",
    mov="size fps max_bytes quality",
    frames="size fps",
    csv="",
    json="",
)
# A bare name means one of these before it means a file of the user's. Later presets come after.
_PRESET_NAMES = """
alfil-dromedary antelope euclidean-walk explore first-move hex-chase hex-walk knight-zebra
leapers long-leaper poster red-black red-black-9 red-black-99 red-black-corner red-black-zoom
second-move spiral-7 spiral-arrow steps story three-factions trapped-plot walk-5 wavy wavy-draw
wavy-euclidean
"""
PRESETS = frozenset(_PRESET_NAMES.split())
