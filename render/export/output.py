"""What every format has. A format declares its keys, and writes an Artwork to a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

from render.base.colour import Colour
from render.base.errors import quoted
from render.draw.picture import Picture
from render.draw.pixels import Indexed, Pixels
from render.draw.viewport import Page
from render.export.recipe import Chunking, is_sealed, read_recipe
from render.schema.containers import Nullable
from render.schema.scalars import Name, Number, String
from render.schema.sections import Section, optional_setting, setting
from render.sim.run import Run, Simulation

if TYPE_CHECKING:
    from mmap import mmap


class EncoderHints(NamedTuple):
    """What an encoder should know of a film."""

    # Nothing moves: it is a long cross-fade.
    only_recolours: bool
    # Most of each frame moves, as under a camera that does.
    moves_throughout: bool
    has_gradients: bool


class ExportContext(Protocol):
    """A scene that is ready to draw, as an exporter sees it."""

    run: Run
    recipe: str
    threads: int
    duration: float
    loops: bool

    @property
    def background(self) -> Colour:
        """The most transparent that a film's ever is."""

    @property
    def encoder_hints(self) -> EncoderHints: ...

    def background_at(self, time: float | None) -> Colour: ...

    def picture(self, page: Page, time: float | None) -> Picture: ...

    def frames(self, page: Page, fps: float) -> Iterator[Pixels]: ...

    def indexed_frames(self, page: Page, fps: float) -> Iterator[Indexed] | None: ...

    def write_sound(self, path: Path, fps: float) -> bool:
        """As `audio.RAW`, exactly as long as the frames. False if there is none."""

    def subtitles(self) -> Iterator[tuple[float, float, str]]:
        """Each caption's start, end and words."""

    def progress(self, done: float, total: float) -> None: ...


def scale_setting() -> Any:
    about = "Multiplies the scene's lengths in mm, pt and px. --draft sets it."
    return optional_setting(Number(1e-6, 1000, usual=(0.1, 4)), 1, about)


class Output(Section):
    reads_rows: ClassVar[bool] = False
    # Whether all its shapes are held in memory until the file is written.
    is_recorded: ClassVar[bool] = False
    # Whether its files are inside a folder of the output's name.
    is_folder: ClassVar[bool] = False
    # How the recipe is cut up inside the file, if the format holds one.
    chunking: ClassVar[Chunking | None] = Chunking()
    # Mends whatever the format keeps about the recipe's bytes, after they are sealed.
    mend: ClassVar[Callable[[mmap, int, int], None] | None] = None

    format: str = setting(String(), None, "The kind of file.")
    name: str | None = setting(
        Nullable(Name(), ""), None, "The file's name without its ending; the scene's, unless given."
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

    def check_for(self, simulation: Simulation) -> None:
        """Refuse what the scene's simulation rules out."""

    @property
    def ending(self) -> str:
        return self.format

    def seconds(self, duration: float) -> float:
        """How long it is, in a scene of that duration."""
        return duration

    def drafted(self) -> Self:
        """A small, quick version."""
        return self

    def memory_bytes(self, threads: int) -> float:
        """About the most memory that writing it takes."""
        return 0

    def least_bytes(self, duration: float, steps: int) -> float:
        """Disk that the file is sure to need."""
        return 0

    def files(self, path: Path, duration: float) -> list[Path]:
        """The files that it makes, when it is asked for as `path`."""
        return [path]

    def obstacle(self, path: Path, is_named: bool) -> str:
        """Why what is at `path` must stay, if so. `is_named` if the user typed that name."""
        if os.path.exists(path) and not os.path.isfile(path):
            return f"{path} is in the way, and is no earlier output"
        return ""

    def write(self, context: ExportContext, path: Path) -> None:
        """`path` is in a folder of its own, where other files may be put and left."""
        raise NotImplementedError

    def produce(self, context: ExportContext, path: Path) -> None:
        """Like `write`, which it may call several times to meet a budget."""
        self.write(context, path)

    @classmethod
    def recipe_file(cls, path: Path) -> Path:
        """Where the recipe of an earlier output is."""
        return path

    def whole_recipe(self, path: Path, duration: float) -> str | None:
        """The recipe of an earlier output, if all its files are still exactly as written."""
        files = self.files(path, duration)
        if self.chunking is None or not all(map(is_sealed, files)):
            return None
        recipes = {read_recipe(file, [self.chunking]) for file in files}
        return recipes.pop() if len(recipes) == 1 else None


_WINDOWS_DEVICES = ("con", "prn", "aux", "nul", "com", "lpt")
