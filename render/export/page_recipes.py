"""The recipe of a document whose pages are the variants of a sweep.

It is the first page's recipe, with one more entry, `pages`. That lists, for every page, the values
in which its recipe differs from the first page's. So each page is as exact as a file of its own,
and the sweep need not be sampled or sorted again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from render.base import limits
from render.export.recipe import make_recipe

Contents = dict[str, Any]
# The keys and indices that lead to a value, and then its new value.
_Difference = tuple[list[str | int], Any]

_HEADER_KEYS = ("generator", "seal", "length", "check")


def document_recipe(pages: Sequence[Contents]) -> str:
    """Return the recipe of a document, given the contents of its pages' recipes."""
    pages = [{key: page[key] for key in page if key not in _HEADER_KEYS} for page in pages]
    differences = [list(_differences(pages[0], page, [])) for page in pages]
    recipe = make_recipe({**pages[0], "pages": differences})
    limits.DOCUMENT_RECIPE.enforce(len(recipe), "make several shorter documents")
    return recipe


def page_recipes(document: Contents) -> list[Contents]:
    """Return the contents of each page's recipe, or none if this is the recipe of another file.

    Damaged contents raise LookupError, TypeError or ValueError.
    """
    first = {key: value for key, value in document.items() if key != "pages"}
    every_page = document.get("pages", [])
    if len(every_page) > limits.PAGES.most:
        raise ValueError("too many pages")
    return [_changed(first, differences) for differences in every_page]


def _differences(old: Any, new: Any, steps: list[str | int]) -> Iterator[_Difference]:
    if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
        for key in new:
            yield from _differences(old[key], new[key], [*steps, key])
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (old_item, new_item) in enumerate(zip(old, new, strict=True)):
            yield from _differences(old_item, new_item, [*steps, index])
    elif old != new or type(old) is not type(new):
        yield steps, new


def _changed(old: Any, differences: list[_Difference]) -> Any:
    """Return a value with some differences. It shares with `old` whatever they leave alone."""
    inside: dict[str | int, list[_Difference]] = {}
    for steps, value in differences:
        if not steps:
            return value
        inside.setdefault(steps[0], []).append((steps[1:], value))
    new = dict(old) if isinstance(old, dict) else list(old)
    for step, inner in inside.items():
        new[step] = _changed(old[step], inner)  # type: ignore[index]
    return new
