"""The two errors that users see, and the places in their files that they point at."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

_SHOWN_COLUMNS = 100


class SourceLocation(NamedTuple):
    """A stretch of one line. Lines and columns count from 1; line 0 means the whole source."""

    source: str
    line: int = 0
    column: int = 1
    length: int = 1
    text: str = ""


class RenderError(Exception):
    """Something went wrong that the user can act on: `cause` says what, `fix` what to do."""

    exit_status = 1

    def __init__(self, cause: str, fix: str = "", place: SourceLocation | None = None) -> None:
        super().__init__(cause, fix, place)
        self.cause = cause
        self.fix = fix
        self.place = place

    def __str__(self) -> str:
        place = self.place
        if place and place.line:
            lines = self._pointing_at(place)
        elif place and place.source:
            lines = [f"{place.source}: {self.cause}", f"  {self.fix}"]
        else:
            lines = [self.cause, f"  {self.fix}"]
        return "\n".join(printable(line) for line in lines if line.strip())

    def _pointing_at(self, place: SourceLocation) -> list[str]:
        skipped = max(0, place.column - _SHOWN_COLUMNS + 20)
        text = place.text[skipped : skipped + _SHOWN_COLUMNS]
        indent = place.column - 1 - skipped
        carets = "^" * max(1, min(place.length, len(text) - indent))
        return [
            f"{place.source}:{place.line}:{place.column}: {self.cause}",
            f"  {place.line} | {text}",
            f"  {' ' * len(str(place.line))} | {' ' * indent}{carets} {self.fix}".rstrip(),
        ]


class SceneError(RenderError):
    """The scene, or the way it was asked for, is at fault."""

    exit_status = 2


class MeaninglessError(SceneError):
    """Values that are each allowed mean nothing together. A sweep leaves such a variant out."""


@contextmanager
def explained() -> Iterator[None]:
    """Turn anything that goes wrong into a RenderError. RENDER_DEBUG=1 lets tracebacks out."""
    try:
        yield
    except RenderError:
        raise
    except MemoryError:
        raise RenderError(
            "memory ran out", "use a smaller size or simulation, or fewer --jobs"
        ) from None
    except Exception as error:
        if os.environ.get("RENDER_DEBUG"):
            raise
        cause = f"internal error: {type(error).__name__}: {error}"
        raise RenderError(
            cause, "please report it; RENDER_DEBUG=1 shows where it happened"
        ) from error


def printable(text: str) -> str:
    """Keep a file's control characters away from the terminal."""
    return "".join(map(_shown, text))


def _shown(character: str) -> str:
    if character.isprintable():
        return character
    return " " if character.isspace() else "?"


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def located(place: SourceLocation, text: str) -> str:
    """A warning, after the file and line that it is about."""
    if place.line and not place.source.startswith("--"):
        return f"{place.source}:{place.line}: {text}"
    return text


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def near_miss(typed: str, choices: Iterable[str]) -> str:
    """A question that offers the nearest choice; or nothing, if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(typed.lower()[:60], list(choices), n=1)
    return f'did you mean "{nearest[0]}"?' if nearest else ""


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """The fix for an unknown word: the nearest choice, or else all of them."""
    choices = list(choices)
    if not choices:
        return ""
    return near_miss(typed, choices) or f"use one of: {', '.join(choices)}"


def reason(error: OSError) -> str:
    """An operating system error in lower-case words, without its number."""
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]
