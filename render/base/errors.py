"""The errors that users see, the source locations that they point at, and helpers for wording."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self

from render.base.named_tuple import NamedTuple

# The most characters of a source line that an error quotes.
_SHOWN_COLUMNS = 100


class SourceLocation(NamedTuple):
    """A span of one line of the user's input. Lines and columns count from 1."""

    # A file's path, or a command-line flag such as "--set".
    source: str
    # Line 0 means the source as a whole.
    line: int = 0
    column: int = 1
    length: int = 1
    # The whole line, for an error to quote.
    text: str = ""
    # Whether it is in an output's recipe, which nobody reads before they render it.
    in_recipe: bool = False


class RenderError(Exception):
    """An error that the user can act on. `cause` says what is wrong, and `fix` what to do."""

    exit_status = 1
    # Errors with the same `problem` differ only in details, such as the file of each variant that
    # met it, and are reported once. It is never shown. If it is empty, the whole message counts.
    problem = ""

    def __init__(self, cause: str, fix: str = "", place: SourceLocation | None = None) -> None:
        super().__init__(cause, fix, place)
        self.cause = cause
        self.fix = fix
        self.place = place

    def caused_by(self, problem: str) -> Self:
        """Set the error's `problem`, and return the error."""
        self.problem = problem
        return self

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
        """Return the lines of a message that quotes the source, with carets under the fault."""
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
    """An error in the scene, or in the arguments that it was rendered with."""

    exit_status = 2


class MeaninglessError(SceneError):
    """An error for values that are each allowed, but that mean nothing together.

    A sweep leaves such a variant out, and goes on.
    """


class InternalError(RenderError):
    """An unexpected exception, which is a fault in render and not in the user's input."""

    @classmethod
    def of(cls, error: Exception) -> Self:
        """Describe an exception."""
        cause = f"internal error: {type(error).__name__}: {error}"
        return cls(cause, "please report it; RENDER_DEBUG=1 shows where it happened")


def distinct_errors(errors: Iterable[RenderError]) -> list[RenderError]:
    """Return the first of the errors that have each problem."""
    firsts: dict[str, RenderError] = {}
    for error in errors:
        firsts.setdefault(error.problem or str(error), error)
    return list(firsts.values())


@contextmanager
def as_render_errors() -> Iterator[None]:
    """Turn any exception inside the block into a `RenderError`.

    With RENDER_DEBUG=1, an unexpected exception is left alone, so that its traceback shows.
    """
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
        if isinstance(error, ModuleNotFoundError):
            cause = f"this needs the module {error.name}, which is not installed"
            fix = "install render again, which brings the libraries that it needs"
            raise RenderError(cause, fix) from error
        raise InternalError.of(error) from error


@contextmanager
def naming_part(name: str) -> Iterator[None]:
    """Say which panel or shot an error inside the block arose in, unless it says so already.

    The line that it points at may be one that several of them inherit.
    """
    try:
        yield
    except SceneError as error:
        if name and not ("." in name and name in error.cause):
            error.cause = f"in {name}, {error.cause}"
        raise


def printable(text: str) -> str:
    """Replace the control characters in `text`, so that a file cannot control the terminal."""
    return "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    if character.isprintable():
        return character
    return " " if character.isspace() else "?"


def quoted(text: str) -> str:
    """Put text in double quotes for a message, cut to at most 60 characters."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def located(place: SourceLocation, text: str) -> str:
    """Prefix a warning with the file and line that it is about, if it came from a file."""
    if place.line and not place.source.startswith("--"):
        return f"{place.source}:{place.line}: {text}"
    return text


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 move" or "2 moves"."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def near_miss(typed: str, choices: Iterable[str], likeness: float = 0.6) -> str:
    """Return a "did you mean" question for the nearest choice, or "" if none is near.

    `likeness` is how alike the two must be, from 0 to 1.
    """
    from difflib import get_close_matches

    nearest = get_close_matches(typed.lower()[:60], list(choices), n=1, cutoff=likeness)
    return f'did you mean "{nearest[0]}"?' if nearest else ""


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """Return the fix for an unknown word: the nearest choice, or else a list of them all."""
    choices = list(choices)
    if not choices:
        return ""
    return near_miss(typed, choices) or f"use one of: {', '.join(choices)}"


def os_error_reason(error: OSError) -> str:
    """Describe an operating system error for use inside a sentence, without its number."""
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]
