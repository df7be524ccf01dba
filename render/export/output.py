"""`Output`, the base class of every file format, and `ExportContext`, which a format draws from.

To add a format:

1. Write a subclass in `formats/`. Derive it from `Still` for one picture, from `Film` for a moving
   picture, or directly from `Output` for anything else, such as a table. Its docstring is the
   description that `--list formats` and the reference show.
2. Declare its own settings with `setting`, and override the class attributes that differ.
3. Implement `write`. Embed `context.recipe` in the file, or else set `chunking = None`.
4. Add its name and its class to the table in `formats/__init__.py`.

Import heavy libraries inside `write`, because `--check` imports each format that a scene names.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar, Protocol, Self

from render.base.colour import Colour
from render.base.errors import SourceLocation, quoted
from render.base.named_tuple import NamedTuple
from render.draw.pixels import Indexed, Pixels
from render.draw.viewport import Page
from render.export.recipe import Chunking, is_sealed, read_recipe
from render.formulas.terms import Formula
from render.schema.containers import Nullable
from render.schema.scalars import Integer, Name, Number, String
from render.schema.sections import Section, optional_setting, setting
from render.sim.run import Run, Simulation

if TYPE_CHECKING:
    from render.draw.picture import Picture
    from render.export.panel_view import PanelView

# Even the smallest file takes one block of the disk.
LEAST_BYTES_PER_FILE = 4096

_FORBIDDEN_CHARACTERS = frozenset('/\\:*?"<>|')
# Windows reserves these names, whatever ending follows. "com" and "lpt" also take a digit.
_WINDOWS_DEVICES = ("con", "prn", "aux", "nul", "com", "lpt")


class LoudnessTarget(NamedTuple):
    """An integrated loudness in LUFS, and where it was typed."""

    lufs: float
    place: SourceLocation
    # ffmpeg's options for the codec that the sound will go through, or "" if there is none.
    codec: str = ""


class EncoderHints(NamedTuple):
    """What kind of change a film has, so that an encoder can choose settings that suit it."""

    # Colours change but nothing moves, so the film is one long cross-fade.
    only_recolours: bool
    # Most of each frame moves, as it does under a moving camera.
    moves_throughout: bool
    # The film has smooth gradients, such as a glow, which would show bands without dither.
    has_gradients: bool


class ExportContext(Protocol):
    """A scene that is ready to draw, as a format sees it.

    The engine makes one for each output, after the simulation has been played, and passes it to
    `Output.write`. Nothing is drawn until the format asks. A still calls `picture`, and a film
    calls `frames` or `indexed_frames`, more than once if it needs several passes.

    This is a protocol so that formats need not import the engine, and so that frames can come
    from a cluster.
    """

    # The result of the scene's main simulation.
    run: Run
    # The seed of the panel that shows it.
    seed: int
    # The one line of ASCII JSON to embed in the file.
    recipe: str
    # How many threads the format may use.
    threads: int
    # The length of this output in seconds, which is less than the scene's if it has a `range`.
    duration: float
    # Whether the output's last frame leads smoothly back to its first.
    loops: bool
    # Whether the scene changes in time.
    is_animated: bool
    # All the scene's outputs.
    outputs: tuple[Output, ...]

    @property
    def background(self) -> Colour:
        """The film's background colour, at the moment when it is most transparent."""

    @property
    def encoder_hints(self) -> EncoderHints:
        """What kind of change the film has."""

    def background_at(self, time: float | None) -> Colour:
        """Return the background colour at a time in seconds, or with no track applied for None."""

    def picture(self, page: Page, time: float | None) -> Picture:
        """Return the shapes to draw at a time in seconds, or with no track applied for None."""

    def last_pictures(self, page: Page) -> Iterator[tuple[Picture, Colour]]:
        """Yield each shot's picture at its last moment, with the scene's background colour then."""

    def panels(self, picture: Picture, time: float | None) -> list[PanelView]:
        """Describe each panel of what `picture` returned for that time."""

    def scene_yaml(self) -> str:
        """Return the scene of the recipe, as YAML."""

    def for_output(self, output: Output) -> ExportContext:
        """Return the context of another output, which this one holds inside it."""

    def frames(self, page: Page, fps: float) -> Iterator[Pixels]:
        """Draw the output's frames, in order. A frame that repeats may be the very same array."""

    def indexed_frames(self, page: Page, fps: float) -> Iterator[Indexed] | None:
        """Draw the same frames as colour tables, which are quicker to convert than pixels.

        Return None if the film cannot be drawn that way. The format must then call `frames`.
        """

    def write_sound(self, path: Path, fps: float, loudness: LoudnessTarget | None) -> bool:
        """Write the soundtrack in the format `audio.RAW`, exactly as long as the frames.

        With a `loudness`, the whole film is brought to it. Return False, and write nothing, if the
        scene has no sound.
        """

    def subtitles(self) -> Iterator[tuple[float, float, str]]:
        """Yield each caption's start and end, in seconds, and its words."""

    def progress(self, done: float, total: float) -> None:
        """Report progress, in any unit. This raises if the user has cancelled the export."""


def scale_setting() -> Any:
    """Declare the setting `scale`, which stills and films both have."""
    about = "A factor for all the scene's lengths that are in mm, pt or px. --draft sets it."
    return optional_setting(Number(1e-6, 1000, usual=(0.1, 4)), 1, about)


def quality_setting(default: int, meaning: str) -> Any:
    """Declare the setting `quality`. `meaning` is a sentence on what it does in this format."""
    about = f"The picture quality, from 1 to 100. {meaning}"
    return setting(Integer(1, 100, usual=(1, 100)), default, about)


class Output(Section):
    """One file to make from a scene: its format and that format's settings."""

    # Only `write` must be overridden. The methods are called in this order.
    #
    # While the scene is read:      `resolved`, `check_duration`, `check_simulation`
    # While the files are planned:  `drafted` (for --draft), `ending`, `files`, `folders`,
    #                               `conflict_at`
    # For --resume:                 `intact_recipe`
    # Before anything is played:    `seconds`, `memory_bytes`, `least_bytes`
    # To make the file:             `produce`, which calls `write`
    # While the file is sealed:     `update_checksum`
    #
    # All but the last three must be quick, and may be called many times. An output is frozen, and
    # is pickled when its job runs in another process.

    # Whether it reads the run's table, which has a row in memory for every step.
    reads_rows: ClassVar[bool] = False
    # Whether it reads nothing but the run's facts.
    reads_only_facts: ClassVar[bool] = False
    # Whether all its shapes are held in memory until the file is written.
    is_recorded: ClassVar[bool] = False
    # Whether its files are inside a folder that has the output's name.
    is_folder: ClassVar[bool] = False
    # Whether a sweep's index needs a thumbnail to link to it, since it cannot show the file itself.
    needs_thumbnail: ClassVar[bool] = False
    # How the recipe is cut up inside the file, or None if the format holds no recipe.
    chunking: ClassVar[Chunking | None] = Chunking()
    # Sealing changes the recipe's bytes. If the format keeps a checksum of them, this function
    # corrects it, given the open file and the recipe's offset and length.
    update_checksum: ClassVar[Callable[[BinaryIO, int, int], None] | None] = None

    # What each page shows, in a format that has several: "shots" or "variants". Such a format
    # declares this as a setting.
    pages: str | None = None

    format: str = setting(String(), None, "The file format, such as png or mp4.")
    name: str | None = setting(
        Nullable(Name(), ""),
        None,
        "The file's name, without its ending. The default is the name of the scene.",
    )

    def resolved(self) -> Self:
        if self.name and not _is_portable_name(self.name):
            cause = f"{quoted(self.name)} is not a plain file name on every system"
            raise self.error("name", cause, "use letters, digits and dashes; -o chooses the folder")
        return self

    def check_duration(self, duration: float | None) -> None:
        """Refuse settings that do not suit an animation of `duration` seconds, or None for none."""

    def check_simulation(self, simulation: Simulation) -> None:
        """Refuse settings that do not suit the scene's simulation."""

    @property
    def limits_colours(self) -> bool:
        """Whether each colour in its picture needs one of a few pens."""
        return False

    @property
    def formulas(self) -> list[Formula]:
        """The formulas of fields that it reads."""
        return []

    @property
    def ending(self) -> str:
        """The ending of the file's name, without the dot."""
        return self.format

    @property
    def has_film(self) -> bool:
        """Whether it plays the scene's animation."""
        return False

    def seconds(self, duration: float) -> float:
        """Return the length of this output, in a scene that lasts `duration` seconds."""
        return duration

    def drafted(self) -> Self:
        """Return a small version of this output that is quick to make."""
        return self

    def memory_bytes(self, threads: int) -> float:
        """Estimate the most memory that writing takes, apart from the picture's shapes."""
        return 0

    def least_bytes(self, duration: float, steps: int) -> float:
        """Return the disk space that is sure to be needed, for a run of at least `steps` steps."""
        return 0

    def files(self, path: Path, duration: float) -> list[Path]:
        """Return the files that writing to `path` makes, for an output of `duration` seconds."""
        return [path]

    def folders(self, path: Path) -> list[Path]:
        """Return the folders that writing to `path` makes beside its files, and replaces whole."""
        return []

    def conflict_at(self, path: Path, is_named: bool) -> str:
        """Return why whatever is at `path` must not be replaced, or "" if it may be.

        `is_named` is true if the user typed this very file name, and so means to replace it.
        """
        if os.path.exists(path) and not os.path.isfile(path):
            return f"{path} is in the way, and is no earlier output"
        return ""

    def write(self, context: ExportContext, path: Path) -> None:
        """Write the files that `files` lists for `path`.

        `path` is in a private temporary folder, so scratch files may be put beside it and left
        there. The caller seals the files and moves them into place, and reports any OSError.
        """
        raise NotImplementedError

    def produce(self, context: ExportContext, path: Path) -> None:
        """Make the finished files. An override may call `write` several times to meet a budget."""
        self.write(context, path)

    @classmethod
    def recipe_file(cls, path: Path) -> Path:
        """Return the file to read the recipe from, when the output at `path` is used as a scene."""
        return path

    def intact_recipe(self, path: Path, duration: float) -> str | None:
        """Return the recipe of an earlier output, if all its files are still exactly as written."""
        files = self.files(path, duration)
        if self.chunking is None or not all(map(is_sealed, files)):
            return None
        recipes = {read_recipe(file, [self.chunking]) for file in files}
        return recipes.pop() if len(recipes) == 1 else None


def _is_portable_name(name: str) -> bool:
    """Return whether `name` is an ordinary, visible file name on Linux, macOS and Windows."""
    if name.startswith(".") or name.endswith(".") or _FORBIDDEN_CHARACTERS.intersection(name):
        return False
    stem = name.lower().split(".")[0]
    return stem.rstrip("123456789") not in _WINDOWS_DEVICES
