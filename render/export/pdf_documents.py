"""Joins PDF pages into one document, and saves a document with its recipe.

This module imports pikepdf at the top, so import it only when a PDF is being written.
"""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path

import pikepdf
from pikepdf import Dictionary, Name, Pdf, StreamDecodeLevel

from render.version import VERSION


def save(document: Pdf, recipe: str, path: Path) -> None:
    """Write a document to a file, with the same bytes every time."""
    # Version 1.6 is the first that has UserUnit, and that takes any ICC profile.
    has_units = any(Name.UserUnit in page.obj for page in document.pages)
    version = "1.6" if has_units or Name.OutputIntents in document.Root else "1.4"
    # This also drops cairo's creation date, which would make two files differ.
    document.docinfo = document.make_indirect(Dictionary(Creator=f"knight-render {VERSION}"))
    # The recipe is not compressed, so that a search of the file's bytes finds it. The other
    # streams are compressed already.
    document.Root.KnightRenderRecipe = document.make_stream(recipe.encode())
    # It is saved to memory, because qpdf aborts the process if a write fails on a full disk.
    saved = io.BytesIO()
    document.save(
        saved,
        min_version=version,
        compress_streams=False,
        stream_decode_level=StreamDecodeLevel.none,
        deterministic_id=True,
    )
    path.write_bytes(saved.getbuffer())


def joined(documents: Sequence[Pdf]) -> Pdf:
    """Return the first document, with the others' pages added. Keep those until it is saved."""
    first, *others = documents
    for other in others:
        first.pages.extend(other.pages)
    return first


def join_files(pages: Sequence[tuple[Path, int]], recipe: str, path: Path) -> None:
    """Write a document of pages from other files. Each is given as a file and a page's index.

    The files must all be for the same press, since the first one's output intent is kept.
    """
    # They are read into memory, so that a long document needs no more files open than a short one.
    files = dict.fromkeys(file for file, _ in pages)
    sources = {file: pikepdf.open(io.BytesIO(file.read_bytes())) for file in files}
    document = Pdf.new()
    for file, index in pages:
        document.pages.append(sources[file].pages[index])
    first = next(iter(sources.values()))
    if Name.OutputIntents in first.Root:
        intent = document.copy_foreign(first.make_indirect(first.Root.OutputIntents[0]))
        document.Root.OutputIntents = [intent]
    save(document, recipe, path)
