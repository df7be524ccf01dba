"""Joins the pages of a sweep's variants into one PDF, for `pages: variants`.

Each variant's job writes its page as a file in a hidden folder, wherever that job runs. Once all
the jobs are done, the pages are joined and the folder is removed. After a failure or an
interruption the folder stays, so that --resume can go on from it. --resume also takes from an
earlier document any page that is still up to date.
"""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.batch.jobs import PAGE_ENDING, Job, OutputFile, pages_folder
from render.batch.plan.planner import PlannedDocument
from render.batch.resume import identity_of, intact_recipe
from render.engine.export import recipe_contents
from render.export.files.atomic import commit, staging
from render.export.files.temporary import clear_leftovers
from render.export.page_recipes import document_recipe, page_recipes
from render.export.recipe import Chunking, read_recipe


class _Page(NamedTuple):
    """Where a finished page is, and the contents of its recipe."""

    path: Path
    number: int
    recipe: dict[str, Any]


class Document:
    """Collects the pages of one planned document, and then writes it."""

    def __init__(self, planned: PlannedDocument) -> None:
        self.output, self.path, self._combinations = planned
        self._pages: dict[int, _Page] = {}

    @cached_property
    def _earlier_pages(self) -> dict[str, _Page]:
        """The pages of the document that is at its path already, by their recipes' identities."""
        recipes = page_recipes(intact_recipe(self.output, self.path, 0) or {})
        pages = (_Page(self.path, number, recipe) for number, recipe in enumerate(recipes))
        return {identity_of(page.recipe): page for page in pages}

    def reuse_page(self, combination: int, job: Job, target: OutputFile) -> dict[str, Any] | None:
        """Take a job's page from the earlier document, and return its recipe, if it is there."""
        page = self._earlier_pages.get(identity_of(recipe_contents(job.scene, target.output)))
        if page is None:
            return None
        self._pages[combination] = page
        return page.recipe

    def add_page(self, combination: int, target: OutputFile) -> None:
        """Take the page that a job has written, unless it was reused."""
        if combination not in self._pages:
            recipe = read_recipe(self._files(target.path)[0], [Chunking()])
            self._pages[combination] = _Page(target.path, 0, json.loads(recipe))

    @property
    def missing_pages(self) -> int:
        """The number of pages that it still lacks."""
        return len(self._combinations) - len(self._pages)

    def page_number(self, combination: int) -> int:
        """Return the number of a variant's page, counting from 1."""
        return self._combinations.index(combination) + 1

    def write(self) -> None:
        """Write the document, which must have all its pages, and remove their own files."""
        pages = [self._pages[combination] for combination in self._combinations]
        if self._is_unchanged(pages):
            for file in self._files(self.path):
                listener().kept(file)
        else:
            self._join(pages)
        folder = pages_folder(self.path)
        clear_leftovers(folder)
        with suppress(OSError):
            for file in folder.glob(f"*{PAGE_ENDING}"):
                file.unlink()
            folder.rmdir()

    def _is_unchanged(self, pages: list[_Page]) -> bool:
        """Return whether these are all the pages of the earlier document, in their order."""
        if any(page.path != self.path for page in pages):
            return False
        earlier = page_recipes(intact_recipe(self.output, self.path, 0) or {})
        return list(map(identity_of, earlier)) == [identity_of(page.recipe) for page in pages]

    def _join(self, pages: list[_Page]) -> None:
        from render.export.pdf_documents import join_files

        recipe = document_recipe([page.recipe for page in pages])
        with staging(self.path) as staged:
            for plate, file in enumerate(self._files(staged)):
                sources = [(self._files(page.path)[plate], page.number) for page in pages]
                join_files(sources, recipe, file)
            commit(self.output, 0, staged, self.path, skip_if_unchanged=False)

    def _files(self, path: Path) -> list[Path]:
        """Return the files of the document or of a page: one for each plate, or else just one."""
        return self.output.files(path, duration=0)
