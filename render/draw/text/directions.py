"""Finds which stretches of a paragraph run right to left, and their order on the page.

python-bidi applies Unicode's bidirectional algorithm, but it returns only the reordered text, and
shaping needs to know where each character went. So each character is followed by its index, spelt
in tag characters. Those are boundary neutrals, which the algorithm ignores and keeps with the
character before them (UAX #9, rule X9 and section 5.2). The indices then come back in order from
left to right, and spelt backwards wherever the text runs right to left.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from render.base.named_tuple import NamedTuple

# The bidirectional classes that can make any text run right to left.
_RIGHT_TO_LEFT = ("R", "AL", "AN", "RLE", "RLO", "RLI")
# Tabs and paragraph separators, which would take the index before them to the paragraph's edge.
_SEPARATORS = ("S", "B")
# Unicode has an invisible tag character for each printable ASCII one.
_TO_TAGS = {code: 0xE0000 + code for code in range(0x20, 0x7F)}
_FROM_TAGS = {tag: code for code, tag in _TO_TAGS.items()}
# A boundary neutral that is not a tag.
_ZERO_WIDTH_SPACE = "\u200b"


class DirectionalRun(NamedTuple):
    """The characters from `start` up to `end`, which stay together and have one direction."""

    start: int
    end: int
    is_right_to_left: bool


# The runs of a text, in order from left to right.
Directions = tuple[DirectionalRun, ...]


@lru_cache(maxsize=64)  # Wrapping asks again for each line that it tries.
def directions_of(paragraph: str) -> Directions:
    """Return the runs of a paragraph, whose first letter decides its main direction."""
    if not any(unicodedata.bidirectional(character) in _RIGHT_TO_LEFT for character in paragraph):
        return (DirectionalRun(0, len(paragraph), False),)
    runs: list[DirectionalRun] = []
    for run in _characters_in_order(paragraph):
        if runs and _continues(runs[-1], run):
            last = runs.pop()
            run = run._replace(start=min(last.start, run.start), end=max(last.end, run.end))
        runs.append(run)
    return tuple(runs)


def runs_right_to_left(paragraph: str) -> bool:
    """Return whether a paragraph's main direction, which its first letter decides, is leftwards."""
    if not any(run.is_right_to_left for run in directions_of(paragraph)):
        return False
    import bidi

    return bool(bidi.get_base_level(paragraph))


def directions_within(directions: Directions, start: int, end: int) -> Directions:
    """Return the runs of one line of a paragraph, counted from the start of that line."""
    clipped = (
        run._replace(start=max(run.start, start) - start, end=min(run.end, end) - start)
        for run in directions
    )
    return tuple(run for run in clipped if run.start < run.end)


def _characters_in_order(paragraph: str) -> list[DirectionalRun]:
    """Return a run for each character, from left to right."""
    import bidi

    numbered = "".join(
        _stand_in(character) + f"<{index}>".translate(_TO_TAGS)
        for index, character in enumerate(paragraph)
    )
    # The neutral character at the end keeps the last index from counting as trailing space.
    reordered = bidi.get_display(numbered + "!")
    indices = "".join(chr(_FROM_TAGS[ord(tag)]) for tag in reordered if ord(tag) in _FROM_TAGS)
    runs = []
    for forwards, backwards in re.findall(r"<(\d+)>|>(\d+)<", indices):
        index = int(forwards or backwards[::-1])
        runs.append(DirectionalRun(index, index + 1, bool(backwards)))
    return runs


def _stand_in(character: str) -> str:
    """Return the character, or one that acts alike if it would disturb the indices."""
    if ord(character) in _FROM_TAGS:
        return _ZERO_WIDTH_SPACE
    return " " if unicodedata.bidirectional(character) in _SEPARATORS else character


def _continues(left: DirectionalRun, right: DirectionalRun) -> bool:
    """Return whether two runs that are side by side on the page are one run."""
    if left.is_right_to_left != right.is_right_to_left:
        return False
    return right.end == left.start if left.is_right_to_left else left.end == right.start
