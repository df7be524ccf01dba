"""What every format has. A format declares its keys, and writes an Artwork to a file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol, Self

from render.colour import Colour
from render.draw.picture import Picture
from render.draw.pixels import Indexed
from render.draw.viewport import Page
from render.errors import quoted
from render.export.recipe import Chunking, is_sealed, read_recipe, seal
from render.lazy import Array
from render.schema.containers import Maybe
from render.schema.scalars import Name, Text
from render.schema.sections import Section, key
from render.sim.run import Run

if TYPE_CHECKING:
    from mmap import mmap


class Artwork(Protocol):
    """A scene that is ready to draw, as an exporter sees it."""

    run: Run
    recipe: str
    threads: int
    duration: float

    @property
    def background(self) -> Colour: ...

    def picture(self, page: Page, time: float | None) -> Picture: ...

    def frames(self, page: Page, fps: float) -> Iterator[Array]: ...

    def indexed_frames(self, page: Page, fps: float) -> Iterator[Indexed] | None: ...

    def progress(self, done: float, total: float) -> None: ...


class Output(Section):
    reads_rows: ClassVar[bool] = False
    is_folder: ClassVar[bool] = False
    # How the recipe is cut up inside the file, if the format holds one.
    chunking: ClassVar[Chunking | None] = Chunking()
    # Mends whatever the format keeps about the recipe's bytes, after they are sealed.
    mend: ClassVar[Callable[[mmap, int, int], None] | None] = None

    format: str = key(Text(), None, "The kind of file.")
    name: str | None = key(
        Maybe(Name(), ""), None, "The file's name without its ending; the scene's, unless given."
    )

    def resolved(self) -> Self:
        name = self.name or "-"
        device = name.lower().split(".")[0].rstrip("123456789") in _WINDOWS_DEVICES
        if set(name) & set('/\\:*?"<>|') or name[0] == "." or name[-1] == "." or device:
            cause = f"{quoted(name)} is not a plain file name on every system"
            raise self.error("name", cause, "use letters, digits and dashes; -o chooses the folder")
        return self

    def check_against(self, duration: float | None) -> None:
        """Refuse what the scene's animation, or its having none, rules out."""

    def drafted(self) -> Self:
        """A small, quick version."""
        return self

    def memory_bytes(self, threads: int) -> float:
        """About the most memory that writing it takes."""
        return 0

    def least_bytes(self, duration: float, steps: int) -> float:
        """Disk that the file is sure to need."""
        return 0

    def write(self, art: Artwork, path: Path) -> None:
        """`path` is in a folder of its own, where other files may be put and left."""
        raise NotImplementedError

    def produce(self, art: Artwork, path: Path) -> None:
        self.write(art, path)
        if self.chunking:
            seal(path, type(self).mend)

    def whole_recipe(self, path: Path, duration: float) -> str | None:
        """The recipe of an earlier file, if that is still exactly as it was written."""
        return read_recipe(path, [self.chunking]) if self.chunking and is_sealed(path) else None


_WINDOWS_DEVICES = ("con", "prn", "aux", "nul", "com", "lpt")
