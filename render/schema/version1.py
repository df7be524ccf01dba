"""What version 1 of the scene format had. Nothing here may ever change.

An omitted `mark`, `kind` or `format` is guessed from the settings beside it. If the guess used the
current settings, then giving `dots` a `size` would turn an old `{size: 0.3}` from labels into dots.
So it uses these lists, and takes the first entry that has every one of the given settings.
"""

from collections.abc import Mapping

# The names of the settings that each mark, kind or format had.
SettingsByTag = Mapping[str, frozenset[str]]


def _settings_by_tag(common: str, **particular: str) -> SettingsByTag:
    """Give each tag the `common` settings and its own. Names are separated by spaces."""
    return {tag: frozenset(f"{common} {names}".split()) for tag, names in particular.items()}


SIMULATION_KEYS = _settings_by_tag(
    "kind board",
    walk="piece start choose backtrack limit",
    factions="factions window limit",
)
MARK_KEYS = _settings_by_tag(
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
FORMAT_KEYS = _settings_by_tag(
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
# A bare name means one of these presets before it means a file of the user's. A file of the user's
# comes before any later preset.
_PRESET_NAMES = """
alfil-dromedary antelope euclidean-walk explore first-move hex-chase hex-walk knight-zebra
leapers long-leaper poster red-black red-black-9 red-black-99 red-black-corner red-black-zoom
second-move spiral-7 spiral-arrow steps story three-factions trapped-plot walk-5 wavy wavy-draw
wavy-euclidean
"""
PRESETS = frozenset(_PRESET_NAMES.split())
