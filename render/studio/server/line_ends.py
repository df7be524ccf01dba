"""Line ends. The page edits a text that has only LF, and a save gives each line its own back."""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher

_LINE_END = re.compile(r"\r\n?|\n")


def with_unix_line_ends(text: str) -> str:
    """Return a text with LF in place of each CRLF or CR."""
    return _LINE_END.sub("\n", text)


def with_line_ends_of(original: str, edited: str) -> str:
    """Return `edited`, which has only LF, with the line ends of the text that it was made from.

    A line that was kept or changed ends as it did. A new line ends as most lines do.
    """
    old_ends = _LINE_END.findall(original)
    counts = Counter(old_ends)
    usual_end = max(counts, key=counts.__getitem__, default="\n")
    if len(counts) < 2:
        return edited.replace("\n", usual_end)
    *old_lines, _ = _LINE_END.split(original)
    *new_lines, unended_line = edited.split("\n")
    new_ends = [usual_end] * len(new_lines)
    matcher = SequenceMatcher(a=old_lines, b=new_lines)
    for _, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        count = min(old_stop - old_start, new_stop - new_start)
        new_ends[new_start : new_start + count] = old_ends[old_start : old_start + count]
    return "".join(map(str.__add__, new_lines, new_ends)) + unended_line
