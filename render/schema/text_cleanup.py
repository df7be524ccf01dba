"""Decodes a text file, and undoes what editors and web pages do to pasted YAML.

Lines and columns stay in place, so that errors point where the user sees the fault.
"""

from __future__ import annotations

import codecs
import re

from render.base.errors import SceneError, SourceLocation

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ODD_SPACES = "\xa0\u2002\u2003\u2007\u2009\u202f\u3000"
# A pattern for every line ending that YAML knows.
LINE_END = "\r\n|[\n\r\x85\u2028\u2029]"
# Characters with no width, which are deleted.
INVISIBLE = "\ufeff\u200b\u2060\x1a"
# A longer line was written by a program. It is not searched for slips, which could take long.
LONGEST_TYPED_LINE = 4000
# A noncharacter, which Unicode reserves for a program's own use.
QUESTION_MARK = "\ufdd0"
_PLAIN_CHARACTERS = str.maketrans(_ODD_SPACES, " " * len(_ODD_SPACES), INVISIBLE)

# A quoted value. Straight ones are matched too, so that curly quotes inside them are kept.
_QUOTED_VALUE = r"""(?x) (?P<before> ^\ * | [:\-]\ + | [\[{,]\ * )
    (?: "(?:[^"\\]|\\.)*" | '[^']*'
      | [“”„] (?P<double>[^"]*?) [“”"] (?=\ *(?:$|[:,\]}]|\ \#))
      | [‘’] (?P<single>[^']*?) [‘’'] (?=\ *(?:$|[:,\]}]|\ \#)) )"""


def encoding_of(data: bytes) -> str:
    """Guess a file's encoding, from its byte order mark or else from its bytes."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # In UTF-16, one byte of an ASCII character is 0.
    if len(data) > 1 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-le" if data[0] else "utf-16-be"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"


def decode(data: bytes) -> str:
    """Decode a text file in whichever encoding it seems to have. This never fails."""
    return data.decode(encoding_of(data), errors="replace")


def has_control_characters(text: str) -> bool:
    """Return whether a text has a control character, a line break or a lone surrogate.

    `str.isprintable` is stricter. It also rejects no-break spaces, the joiners in emoji and in
    Persian, and every character that is newer than Python.
    """
    return bool(re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", text))


def as_it_looks(name: str) -> str:
    """Return a name with plain spaces, no invisible characters, and its accents composed."""
    from unicodedata import normalize

    return normalize("NFC", name.translate(_PLAIN_CHARACTERS))


def mask_question_marks(text: str) -> str:
    """Replace each question mark that follows a word by `QUESTION_MARK`, for the YAML parser.

    YAML allows `{0: Why?}`, but PyYAML ends a value in brackets at any question mark.
    """
    if "?" not in text:
        return text
    return re.sub(r"(?<=[^\s{\[,:?-])[ ?]+", lambda run: run[0].replace("?", QUESTION_MARK), text)


def _straighten(match: re.Match[str]) -> str:
    """Replace the curly quotes around a match of `_QUOTED_VALUE` by straight ones."""
    for group, quote in (("double", '"'), ("single", "'")):
        if match[group] is not None:
            return f"{match['before']}{quote}{match[group]}{quote}"
    return match[0]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def clean_lines(text: str, source: str) -> list[str]:
    """Split YAML into lines, with plain spaces, quotes and list dashes, and no Markdown fences.

    A line that is indented with a tab is an error, which names `source`.
    """
    lines = re.split(LINE_END, text.translate(_PLAIN_CHARACTERS))
    is_json = text.lstrip(INVISIBLE + " \t\r\n").startswith("{")
    block_indent = None
    for index, line in enumerate(lines):
        if block_indent is not None and (_indent(line) > block_indent or not line.strip()):
            continue  # the lines of a `text: |` block are the user's own words
        content = line.lstrip(" \t")
        if line[_indent(line) :].startswith("\t") and content[:1] not in "#" and not is_json:
            raise SceneError(
                "this line is indented with a tab",
                "indent with spaces; YAML cannot tell how deep a tab is",
                SourceLocation(source, index + 1, _indent(line) + 1, 1, line),
            )
        if line.startswith("```"):  # a Markdown fence
            line = ""
        line = line.replace("\t", " ")
        if not line.isascii() and len(line) <= LONGEST_TYPED_LINE:
            line = re.sub(r"^( *)[–—•] ", r"\1- ", line)
            line = re.sub(_QUOTED_VALUE, _straighten, line)
        lines[index] = line
        opens_block = line.rstrip(" +-").endswith((": |", ": >"))
        block_indent = len(line) - len(line.lstrip(" -")) if opens_block else None
    return lines
