from __future__ import annotations

import re
from pathlib import Path

from render.base.progress import listener
from render.export.output import ExportContext, Output
from render.export.sizes import nearest

# Players take <i> and {\\an8} for styling, and an arrow for a new subtitle's times. SubRip has no
# escapes, so a character of no width breaks each of those up.
_MARKUP = r"<(?=[/A-Za-z])|\{(?=\\|[A-Za-z]:)|--(?=>)|\\(?=[Nnh])"
_NO_WIDTH = "\u2060"


class Srt(Output):
    """The film's captions, as SubRip subtitles."""

    chunking = None

    def write(self, context: ExportContext, path: Path) -> None:
        entries = [
            f"{number}\n{_clock(start)} --> {_clock(end)}\n{_inert(words)}\n\n"
            for number, (start, end, words) in enumerate(context.subtitles(), 1)
        ]
        if not entries:
            listener().warn("the srt is empty, since there are no captions: add animation.captions")
        path.write_text("".join(entries), encoding="utf-8", newline="\n")


def _clock(time: float) -> str:
    seconds, milliseconds = divmod(nearest(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"


def _inert(words: str) -> str:
    """A blank line would end the subtitle."""
    words = "\n".join(line.strip() for line in words.splitlines() if line.strip())
    return re.sub(_MARKUP, lambda match: match[0] + _NO_WIDTH, words)
