"""The format `srt`: a film's captions as a subtitle file."""

from __future__ import annotations

import re
from pathlib import Path

from render.base.progress import listener
from render.export.output import ExportContext, Output
from render.export.sizes import round_half_up

# Players read <i>, {\an8} and \N as styling, and --> as the times of a new subtitle. SubRip has no
# escapes, so each of those is broken up with a word joiner, which has no width.
_MARKUP_START = r"<(?=[/A-Za-z])|\{(?=\\|[A-Za-z]:)|--(?=>)|\\(?=[Nnh])"
_WORD_JOINER = "\u2060"


class Srt(Output):
    """The film's captions, as a SubRip subtitle file."""

    chunking = None

    def write(self, context: ExportContext, path: Path) -> None:
        entries = [
            f"{number}\n{_timestamp(start)} --> {_timestamp(end)}\n{_escape(words)}\n\n"
            for number, (start, end, words) in enumerate(context.subtitles(), 1)
        ]
        if not entries:
            listener().warn("the srt is empty, since there are no captions: add animation.captions")
        path.write_text("".join(entries), encoding="utf-8", newline="\n")


def _timestamp(time: float) -> str:
    """Spell a time in seconds as HH:MM:SS,mmm."""
    seconds, milliseconds = divmod(round_half_up(time * 1000), 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02},{milliseconds:03}"


def _escape(words: str) -> str:
    """Break up anything that looks like markup, and drop blank lines, which end a subtitle."""
    words = "\n".join(line.strip() for line in words.splitlines() if line.strip())
    return re.sub(_MARKUP_START, lambda match: match[0] + _WORD_JOINER, words)
