"""Writes a sweep's catalogue: manifest.csv, index.html and, if it is asked for, sheet.png.

It also warns of variants that look the same, and of files that an earlier sweep left in the folder.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from render.base.errors import RenderError
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.batch.catalogue.sheet import Card, choose_columns, write_sheet
from render.batch.plan.collisions import INDEX_SIGNATURE, catalogue_conflict
from render.batch.plan.planner import PREVIEW_FOLDER, PlannedScene
from render.engine.fingerprint import SeenFingerprints
from render.export.files.atomic import atomic
from render.export.formats import format_of
from render.export.formats.data import escape_formula

# The most examples that a warning lists.
_STALE_NAMES_SHOWN = 8
_DUPLICATES_SHOWN = 3
# The endings of the files that a browser can show in the index.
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
    """What the catalogue records about one variant of a sweep."""

    # The value of each swept setting, as it was typed.
    values: tuple[str, ...]
    # The names of its files. A variant that failed has none.
    files: list[str]
    # The number of its page, in each of those files that holds other variants too.
    pages: dict[str, int]
    # The name of its thumbnail in the folder of previews, if it has one.
    preview: str | None
    facts: dict[str, Any]
    # Its number in the edition, counting from 1.
    number: int
    fingerprint: str
    # A hash of its outputs, duration and sound. Variants that differ in it are never duplicates.
    delivery: int
    # Its value of the fact that the sweep is sorted by.
    score: float | None
    # An earlier variant that looks the same.
    same_as: Variant | None = None

    @property
    def flat_facts(self) -> dict[str, Any]:
        """Its facts, with the nested ones under dotted names such as `counts.red`."""
        flat = {name: value for name, value in self.facts.items() if not isinstance(value, dict)}
        for faction, count in self.facts.get("counts", {}).items():
            flat[f"counts.{faction}"] = count
        for walker, walker_facts in self.facts.get("walkers", {}).items():
            for name, value in walker_facts.items():
                flat[f"walkers.{walker}.{name}"] = value
        return flat

    def value_captions(self, planned: PlannedScene) -> list[str]:
        """Return a line such as "piece: camel" for each swept setting."""
        pairs = zip(planned.short_paths, self.values, strict=True)
        return [f"{path}: {value}" for path, value in pairs]

    def captions(self, planned: PlannedScene) -> list[str]:
        """Return the lines under its picture. A sorted sweep also shows the number and score."""
        captions = self.value_captions(planned)
        order = planned.scene.sort
        if order is not None and self.score is not None:
            captions.insert(0, f"no. {self.number}, {order.fact} {self.score}")
        return captions


def write_catalogue(planned: PlannedScene, variants: Sequence[Variant], threads: int) -> None:
    """Write the catalogue of a sweep, which lists `variants` in the order given."""
    variants = _mark_duplicates(variants)
    _warn_of_duplicates(planned, variants)
    writers: dict[str, Callable[..., None]] = {
        "manifest.csv": _write_manifest,
        "index.html": _write_index,
        "sheet.png": partial(_write_contact_sheet, threads=threads),
    }
    for path in planned.catalogue_paths:
        # The plan checked this too, but a file may have appeared since then.
        if cause := catalogue_conflict(path):
            raise RenderError(cause, "move that, and run the sweep again with --resume")
        with atomic(path) as staged:
            writers[path.name](planned, variants, staged)
        listener().wrote(path)
    _warn_of_stale_files(planned, variants)


def _mark_duplicates(variants: Sequence[Variant]) -> list[Variant]:
    """Return the variants, with `same_as` set on each that looks like an earlier one."""
    seen = SeenFingerprints()
    marked = []
    for index, variant in enumerate(variants):
        earlier = seen.duplicate_of(index, variant.fingerprint, variant.delivery)
        if earlier is not None:
            variant = variant._replace(same_as=variants[earlier])
        marked.append(variant)
    return marked


def _warn_of_duplicates(planned: PlannedScene, variants: Sequence[Variant]) -> None:
    def describe(variant: Variant) -> str:
        return f"variant {variant.number} ({', '.join(variant.value_captions(planned))})"

    pairs = [
        f"{describe(variant)} looks the same as {describe(variant.same_as)}"
        for variant in variants
        if variant.same_as
    ]
    if not pairs:
        return
    text = "; ".join(pairs[:_DUPLICATES_SHOWN])
    if len(pairs) > _DUPLICATES_SHOWN:
        text += f"; and {len(pairs) - _DUPLICATES_SHOWN} more"
    listener().warn(f"{text}. The manifest's same_as lists them, and a distinct sample has none")


def _warn_of_stale_files(planned: PlannedScene, variants: Sequence[Variant]) -> None:
    """Warn of files in the folder that are named like a variant's, but are not in this sweep."""
    listed = {name for variant in variants for name in variant.files}
    found = (path for path in planned.folder.glob("*=*") if format_of(path))
    stale = sorted(path.name for path in found if path.name not in listed)
    if not planned.scene.sheet and os.path.exists(planned.folder / "sheet.png"):
        stale.append("sheet.png")
    if not stale:
        return
    names = ", ".join(stale[:_STALE_NAMES_SHOWN])
    if len(stale) > _STALE_NAMES_SHOWN:
        names += f" and {len(stale) - _STALE_NAMES_SHOWN} more"
    listener().warn(
        f"{planned.folder} also holds stale files from an earlier sweep, which its manifest "
        f"and index do not list: {names}"
    )


def _write_manifest(planned: PlannedScene, variants: Sequence[Variant], path: Path) -> None:
    """Write a CSV table with a row for each file, which gives its variant's values and facts."""
    import csv

    fact_names = list(dict.fromkeys(name for variant in variants for name in variant.flat_facts))
    headings = ["file", *planned.swept_paths, *fact_names, "n", "same_as"]
    order = planned.scene.sort
    has_score_column = False
    if order and order.fact not in fact_names:
        has_score_column = True
        headings.append(order.fact)
    has_page_column = any(variant.pages for variant in variants)
    if has_page_column:
        headings.append("page")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(escape_formula, headings))
        for variant in variants:
            facts = variant.flat_facts
            cells = [
                *map(escape_formula, variant.values),
                *(facts.get(name, "") for name in fact_names),
                variant.number,
                variant.same_as.number if variant.same_as else "",
            ]
            if has_score_column:
                cells.append(variant.score)
            for name in variant.files:
                page = [variant.pages.get(name, "")] if has_page_column else []
                writer.writerow([name, *cells, *page])


def _write_index(planned: PlannedScene, variants: Sequence[Variant], path: Path) -> None:
    """Write a web page that shows each variant, with links to its files."""
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _index_lines(planned, variants))


def _index_lines(planned: PlannedScene, variants: Sequence[Variant]) -> Iterator[str]:
    from html import escape
    from urllib.parse import quote

    def url(name: str) -> str:
        return quote(name, safe="/=,")

    def target(variant: Variant, name: str) -> str:
        return f"{url(name)}#page={variant.pages[name]}" if name in variant.pages else url(name)

    def link(variant: Variant, name: str) -> str:
        ending = name.rpartition(".")[2]
        words = f"page {variant.pages[name]}" if name in variant.pages else ending
        return f'<a href="{target(variant, name)}">{words}</a>'

    yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{escape(planned.name)}</title>\n<style>\n{INDEX_SIGNATURE}{_STYLE}</style>"
    yield f"<h1>{escape(planned.name)}</h1>\n<main>"
    for variant in variants:
        if not variant.files:
            continue
        caption = escape(", ".join(variant.captions(planned)))
        images = [name for name in variant.files if name.endswith(_IMAGES)]
        videos = [name for name in variant.files if name.endswith(_VIDEOS)]
        if variant.preview:
            images = [f"{PREVIEW_FOLDER}/{variant.preview}"]
        yield "<figure>"
        if images:
            picture = f'<img loading="lazy" src="{url(images[0])}" alt="{caption}">'
            web_pages = [name for name in variant.files if name.endswith(".html")]
            yield f'<a href="{target(variant, (web_pages or variant.files)[0])}">{picture}</a>'
        elif videos:
            yield f'<video controls loop preload="metadata" src="{url(videos[0])}"></video>'
        facts = escape(", ".join(f"{name} {value}" for name, value in variant.flat_facts.items()))
        links = "".join(link(variant, name) for name in variant.files)
        yield f"<figcaption>{caption}<small>{facts}</small>{links}</figcaption></figure>"
    yield "</main>\n</html>"


def _write_contact_sheet(
    planned: PlannedScene, variants: Sequence[Variant], path: Path, threads: int
) -> None:
    cards = []
    for variant in variants:
        preview = planned.folder / PREVIEW_FOLDER / variant.preview if variant.preview else None
        cards.append(Card(preview, variant.captions(planned)))
    scene = planned.scene
    if not isinstance(scene.sheet, bool) and scene.sheet.columns:
        columns = scene.sheet.columns
    elif len(planned.axes) > 1 and scene.sample is None and planned.is_full_grid:
        columns = choose_columns(len(cards), last_axis_length=planned.axes[-1].length)
    else:
        columns = choose_columns(len(cards), last_axis_length=None)
    write_sheet(path, cards, columns, scene.canvas.background, threads)
