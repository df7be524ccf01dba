"""Reads SubRip (SRT) and WebVTT files, for `animation.captions`.

Both formats are a list of entries, each a line of times followed by words. pysubs2 reads the lines
of times. The words are gathered here, because pysubs2 would take WebVTT's notes and identifiers for
words, drop a last line that is a number, and turn line breaks into `\\N`, which TeX also uses.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile, zip_longest

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.base.named_tuple import NamedTuple
from render.schema.assets import Asset, AssetType
from render.schema.nodes import Node
from render.schema.text_cleanup import INVISIBLE, LINE_END, decode, encoding_of

# A line that is meant to hold times, even if it is mistyped: a time and then an arrow, or nothing
# but two times.
_TIMES = r"-?\d+:[\d:.,; ]+[-–—=]* ?[>→]|(\d+:)+\d+[.,]\d+[-–— ]+(\d+:)+\d+[.,]\d+$"
# The tags that subtitle editors write. Anything else in brackets is words, as in "a<b and c>d".
_TAG = r"""(?xi) < /? (?: [ibusc] | ruby | rt | v | lang | font | span ) (?: \.[\w.-]+ )? \ ? >
    | < (?: v | lang ) (?: \.[\w.-]+ )? \ [^<>]+ >
    | < (?: font | span ) \ [^<>=]+ = [^<>]+ >
    | < (?: \d+: )+ \d+ \. \d+ >
    | \{ \\ (?: an?\d | [ibus][01] | pos\( | fad\( | \d?c&H ) [^{}]* \}"""
# Those of the tags that turn italics or bold on or off, as in <i>, </b> and {\i1}.
_EMPHASIS_TAG = r"(?i)(?:</?|\{\\)([ib])(?![a-z])"
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
# A line without the spaces at its ends.
_INSIDE_OF_LINE = r"\S(?:.*\S)?"
_LINE_BREAK = r"(?i)<br ?/?>"
_ENTITY = r"&(?:[A-Za-z]{2,8}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});"
_UNPRINTABLE = f"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200e\u200f{INVISIBLE}]"


class Subtitle(NamedTuple):
    """Words that show from `start` to `end`, in seconds. `place` is their line of times."""

    start: float
    end: float
    words: str
    place: SourceLocation
    # The same words in the notation of `markup: true`, with the italics and bold of their tags.
    marked_up: str

    @property
    def has_emphasis(self) -> bool:
        """Whether tags make any of its words italic or bold."""
        return "[*" in self.marked_up


class SubtitleFileType(AssetType):
    """The value type of a subtitle file."""

    noun = "a subtitle file"
    example = "talk.srt"
    what = "subtitle file"
    endings = ".srt or .vtt"
    limit = limits.SUBTITLE_BYTES

    def accepts(self, data: bytes) -> bool:
        return any(re.match(_TIMES, line) for line in _lines_of(data))

    def refusal(self, asset: Asset) -> tuple[str, str]:
        cause = f"{asset.name} has no subtitles in it"
        return cause, "use a .srt or .vtt file, with lines like 00:00:01,000 --> 00:00:03,500"

    def read(self, node: Node, where: str) -> Asset:
        asset = super().read(node, where)
        subtitles_in(asset)
        return asset


def subtitles_in(asset: Asset) -> tuple[Subtitle, ...]:
    """Return what a file shows, in order of time, with no two subtitles at once."""
    return _subtitles_in(asset, str(asset.path))


@lru_cache(maxsize=limits.SHOTS.most)
def _subtitles_in(asset: Asset, source: str) -> tuple[Subtitle, ...]:
    """Do the work of `subtitles_in`. `source` is the file's name in messages."""
    return tuple(_stacked(list(_entries(_lines_of(asset.data), source))))


def is_in_unknown_encoding(asset: Asset) -> bool:
    """Return whether a file that was read as Windows-1252 is mostly accents, and so is not that."""
    if encoding_of(asset.data) != "cp1252":
        return False
    letters = re.findall(r"[^\W\d]", " ".join(subtitle.words for subtitle in subtitles_in(asset)))
    return 2 * sum(not letter.isascii() for letter in letters) > len(letters)


@lru_cache(maxsize=1)  # A file is looked at again each time that a scene or a shot is read.
def _lines_of(data: bytes) -> tuple[str, ...]:
    """Return a file's lines, trimmed. A line of nothing but spaces keeps one, as WebVTT needs."""
    lines = re.split(f"\r+\n|{LINE_END}", re.sub("\r{3,}", "\r\r", decode(data)))
    return tuple(map(_trimmed, lines))


def _trimmed(line: str) -> str:
    """Return a line with single spaces between its words. A line of spaces keeps one."""
    words = re.sub(_UNPRINTABLE, "", line).split()
    if line and not words:
        return " "
    return " ".join(words)


def _entries(lines: Sequence[str], source: str) -> Iterator[Subtitle]:
    """Yield each entry that has words, in the file's order."""
    is_webvtt = next(filter(str.strip, lines)).startswith("WEBVTT")
    rows = [row for row, line in enumerate(lines) if re.match(_TIMES, line)]
    limits.SUBTITLES.enforce(len(rows), "split the film and the file", SourceLocation(source))
    # SubRip puts a number before each line of times, though some files leave all of them out.
    before_first = [line for line in lines[: rows[0]] if line.strip()]
    is_numbered = bool(before_first) and before_first[-1].isdecimal()
    for row, next_row in pairwise([*rows, len(lines)]):
        place = SourceLocation(source, row + 1, 1, len(lines[row]), lines[row])
        start, end = _read_times(place, is_webvtt)
        body = lines[row + 1 : next_row]
        if is_webvtt:
            # After an empty line come notes, styles, and the next entry's identifier.
            body = list(takewhile(bool, body))
        else:
            has_next = next_row < len(lines)
            follows_number = has_next and lines[next_row - 1].isdecimal()
            body = [line for line in body if line.strip()]
            if has_next and body and body[-1].isdecimal() and (is_numbered or follows_number):
                body.pop()
        typed = "\n".join(body)
        limits.SUBTITLE_LENGTH.enforce(len(typed), "split this subtitle", place)
        if words := _plain_words(typed):
            yield Subtitle(start, end, words, place, _marked_up(typed))


def _read_times(place: SourceLocation, is_webvtt: bool) -> tuple[float, float]:
    """Return the start and the end on a line of times, in seconds."""
    import pysubs2

    example = "00:01.000 --> 00:03.500" if is_webvtt else "00:00:01,000 --> 00:00:03,500"
    line = place.text[:200]
    events = pysubs2.SSAFile.from_string(line, format_="vtt" if is_webvtt else "srt")
    # pysubs2 would skip a minus sign or an extra digit, and read WebVTT's .50 as 50 ms.
    misread = r"(?:^| |>)-\d|\d{3}:\d|[.,]\d{4}" + (r"|:\d\d\.\d\d\b" if is_webvtt else "")
    if not events or re.search(misread, line):
        raise SceneError("these times cannot be read", f"write them like {example}", place)
    if events[0].end < events[0].start:
        raise SceneError("this subtitle ends before it starts", "correct its times", place)
    return events[0].start / 1000, events[0].end / 1000


def _plain_words(typed: str) -> str:
    """Return an entry's words with no tags, and with entities such as &amp; decoded."""
    return _without_blanks(_decoded(re.sub(_TAG, "", re.sub(_LINE_BREAK, "\n", typed))))


def _marked_up(typed: str) -> str:
    """Return an entry's words as markup, in which every character of theirs is literal."""
    text = re.sub(_LINE_BREAK, "\n", typed)
    is_on = {"i": False, "b": False}
    pieces = []
    for words, tag in zip_longest(re.split(_TAG, text), re.findall(_TAG, text), fillvalue=""):
        piece = re.sub(_PUNCTUATION, r"\\\g<0>", _decoded(words))
        if stars := "*" * (is_on["i"] + 2 * is_on["b"]):
            # Markdown ignores stars between a letter and a punctuation mark, as in a*(b)*c. Inside
            # the brackets of a colour, here an empty one, they always count.
            piece = re.sub(_INSIDE_OF_LINE, rf"[{stars}\g<0>{stars}]()", piece)
        pieces.append(piece)
        if emphasis := re.match(_EMPHASIS_TAG, tag):
            is_on[emphasis[1].lower()] = not (tag[1] == "/" or tag[3:4] == "0")
    return _without_blanks("".join(pieces))


def _decoded(text: str) -> str:
    """Return a text with each entity replaced by its character, unless that is unprintable."""
    import html

    return re.sub(_UNPRINTABLE, "", re.sub(_ENTITY, lambda entity: html.unescape(entity[0]), text))


def _without_blanks(text: str) -> str:
    """Return a text with no blank lines, and no spaces at the ends of its lines."""
    return "\n".join(re.findall(_INSIDE_OF_LINE, text))


def _stacked(entries: list[Subtitle]) -> Iterator[Subtitle]:
    """Cut entries wherever one starts or ends, and join those that overlap, the earliest on top."""
    waiting = sorted(entries, key=lambda entry: entry.start)[::-1]
    showing: list[Subtitle] = []
    times = sorted({time for entry in entries for time in (entry.start, entry.end)})
    for start, end in pairwise(times):
        while waiting and waiting[-1].start <= start:
            showing.append(waiting.pop())
        showing = [entry for entry in showing if entry.end > start]
        if showing:
            place = showing[-1].place
            limits.SUBTITLES_AT_ONCE.enforce(len(showing), "correct their times", place)
            words = "\n".join(dict.fromkeys(entry.words for entry in showing))
            limits.TEXT_LENGTH.enforce(len(words), "split this subtitle", place)
            marked_up = "\n".join({entry.words: entry.marked_up for entry in showing}.values())
            yield Subtitle(start, end, words, place, marked_up)
