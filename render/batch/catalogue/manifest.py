"""What sits beside a sweep's files: manifest.csv, index.html and the contact sheet."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from render.base.errors import RenderError
from render.base.progress import listener
from render.batch.catalogue.sheet import Card, columns_for, write_sheet
from render.batch.plan.catalogue_files import INDEX_SIGNATURE, obstacle
from render.batch.plan.planner import PlannedScene
from render.engine.fingerprint import SeenFingerprints
from render.export.files.atomic import atomic
from render.export.formats import format_of
from render.export.formats.data import inert

_STALE_NAMES_SHOWN = 8
_TWINS_SHOWN = 3
_IMAGES = (".png", ".jpg", ".svg", ".gif", ".webp", ".apng")
_VIDEOS = (".mp4", ".webm")
_STYLE = """
h1 { font-weight: 400; font-size: 22px; color: #f2f2f5 }
main { display: grid; gap: 28px 20px; grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)) }
figure { margin: 0; overflow-wrap: anywhere }
img, video { display: block; width: 100%; margin-bottom: 8px }
figcaption a { color: #8fb8ff; margin-right: 1em }
small { display: block; color: #8b90a0 }
"""


class Variant(NamedTuple):
    """One that failed has no files."""

    values: tuple[str, ...]
    files: list[str]
    preview: str | None
    facts: dict[str, Any]
    n: int
    look: str
    delivery: int
    # The fact that the sweep is sorted by.
    score: float | None
    # An earlier variant that looks the same.
    same_as: Variant | None = None

    @property
    def flat_facts(self) -> dict[str, Any]:
        counts = {f"counts.{name}": n for name, n in self.facts.get("counts", {}).items()}
        walkers = {
            f"walkers.{name}.{fact}": value
            for name, own in self.facts.get("walkers", {}).items()
            for fact, value in own.items()
        }
        plain = {name: value for name, value in self.facts.items() if not isinstance(value, dict)}
        return {**plain, **counts, **walkers}

    def captions(self, planned: PlannedScene) -> list[str]:
        return [f"{key}: {value}" for key, value in zip(planned.keys, self.values, strict=True)]


def write_catalogue(planned: PlannedScene, variants: Sequence[Variant], threads: int) -> None:
    variants = _with_twins(planned, variants)
    writers: tuple[Callable[..., None], ...] = (
        _write_manifest,
        _write_index,
        partial(_write_sheet, threads=threads),
    )
    for path, write in zip(planned.extras, writers, strict=False):
        if cause := obstacle(path):  # it has come since the plan was made
            raise RenderError(cause, "move that, and run the sweep again with --resume")
        with atomic(path) as staged:
            write(planned, variants, staged)
        listener().wrote(path)
    _warn_of_stale_files(planned, variants)


def _tile_captions(planned: PlannedScene, variant: Variant) -> list[str]:
    """Sorted tiles are out of order, so each says which it is."""
    order = planned.scene.sort
    if order is None or variant.score is None:
        return variant.captions(planned)
    return [f"no. {variant.n}, {order.fact} {variant.score}", *variant.captions(planned)]


def _with_twins(planned: PlannedScene, variants: Sequence[Variant]) -> list[Variant]:
    looks = SeenFingerprints()
    marked = []
    for index, variant in enumerate(variants):
        duplicate_of = looks.duplicate_of(index, variant.look, variant.delivery)
        marked.append(
            variant if duplicate_of is None else variant._replace(same_as=variants[duplicate_of])
        )
    pairs = [
        f"{_described(planned, own)} looks the same as {_described(planned, own.same_as)}"
        for own in marked
        if own.same_as
    ]
    if pairs:
        more = len(pairs) - _TWINS_SHOWN
        text = "; ".join(pairs[:_TWINS_SHOWN]) + (f"; and {more} more" if more > 0 else "")
        listener().warn(
            f"{text}. The manifest's same_as lists them, and a distinct sample has none"
        )
    return marked


def _described(planned: PlannedScene, variant: Variant) -> str:
    return f"variant {variant.n} ({', '.join(variant.captions(planned))})"


def _warn_of_stale_files(planned: PlannedScene, variants: Sequence[Variant]) -> None:
    listed = {name for variant in variants for name in variant.files}
    earlier = (path for path in planned.folder.glob("*=*") if format_of(path))
    stale = sorted(path.name for path in earlier if path.name not in listed)
    if not planned.scene.sheet and os.path.exists(planned.folder / "sheet.png"):
        stale.append("sheet.png")
    if stale:
        names = ", ".join(stale[:_STALE_NAMES_SHOWN])
        if len(stale) > _STALE_NAMES_SHOWN:
            names += f" and {len(stale) - _STALE_NAMES_SHOWN} more"
        listener().warn(
            f"{planned.folder} also holds stale files from an earlier sweep, which its manifest "
            f"and index do not list: {names}"
        )


def _write_manifest(planned: PlannedScene, variants: Sequence[Variant], path: Path) -> None:
    import csv

    facts = list(dict.fromkeys(name for variant in variants for name in variant.flat_facts))
    order = planned.scene.sort
    scores = [order.fact] if order and order.fact not in facts else []
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(inert, ["file", *planned.paths, *facts, "n", "same_as", *scores]))
        for variant in variants:
            rest = [
                *map(inert, variant.values),
                *(variant.flat_facts.get(name, "") for name in facts),
                variant.n,
                variant.same_as.n if variant.same_as else "",
                *[variant.score] * len(scores),
            ]
            writer.writerows([name, *rest] for name in variant.files)


def _write_index(planned: PlannedScene, variants: Sequence[Variant], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _index_lines(planned, variants))


def _index_lines(planned: PlannedScene, variants: Sequence[Variant]) -> Iterator[str]:
    from html import escape
    from urllib.parse import quote

    def link(name: str) -> str:
        return quote(name, safe="/=,")

    yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{escape(planned.name)}</title>\n<style>\n{INDEX_SIGNATURE}{_STYLE}</style>"
    yield f"<h1>{escape(planned.name)}</h1>\n<main>"
    for variant in (variant for variant in variants if variant.files):
        caption = escape(", ".join(_tile_captions(planned, variant)))
        images = [f".previews/{variant.preview}"] if variant.preview else variant.files
        yield "<figure>"
        if image := next((name for name in images if name.endswith(_IMAGES)), None):
            picture = f'<img loading="lazy" src="{link(image)}" alt="{caption}">'
            yield f'<a href="{link(variant.files[0])}">{picture}</a>'
        elif video := next((name for name in variant.files if name.endswith(_VIDEOS)), None):
            yield f'<video controls loop preload="metadata" src="{link(video)}"></video>'
        facts = escape(", ".join(f"{name} {value}" for name, value in variant.flat_facts.items()))
        files = "".join(f'<a href="{link(n)}">{n.rpartition(".")[2]}</a>' for n in variant.files)
        yield f"<figcaption>{caption}<small>{facts}</small>{files}</figcaption></figure>"
    yield "</main>\n</html>"


def _write_sheet(
    planned: PlannedScene, variants: Sequence[Variant], path: Path, threads: int
) -> None:
    previews = planned.folder / ".previews"
    cards = [
        Card(previews / v.preview if v.preview else None, _tile_captions(planned, v))
        for v in variants
    ]
    scene = planned.scene
    if not isinstance(scene.sheet, bool) and scene.sheet.columns:
        columns = scene.sheet.columns
    elif len(planned.axes) > 1 and scene.sample is None and planned.is_whole_table:
        columns = columns_for(len(cards), table_row=planned.axes[-1].length)
    else:
        columns = columns_for(len(cards), table_row=None)
    write_sheet(path, cards, columns, scene.canvas.background, threads)
