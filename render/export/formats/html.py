"""The format `html`: one self-contained web page, in which the picture can be explored like a map.

This module shares out the budget of bytes between the film, the boards and the picture. The modules
of `render.export.web` make each part.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from render.base import limits
from render.base.colour import LUMINANCE_WEIGHTS, WHITE, Colour
from render.base.errors import RenderError
from render.base.lazy import np
from render.base.progress import Listener, listener, listening
from render.base.resources import format_bytes
from render.draw.picture import Picture
from render.draw.shapes import Text
from render.draw.viewport import Page
from render.export.files.ownership import is_other_document
from render.export.formats.videos import Mp4, Webm
from render.export.output import ExportContext
from render.export.sizes import ByteCountType, even_size, scale_sides
from render.export.still import Still
from render.export.video.film import Film
from render.export.web.tiles import pyramid_memory_bytes
from render.schema.nodes import to_node
from render.schema.scalars import Flag, String
from render.schema.sections import Record, setting
from render.sim.run import Feature, Simulation

if TYPE_CHECKING:
    from render.export.panel_view import PanelView
    from render.export.web.boards import PackedBoards

# The film may take this fraction of the budget. The boards are sure of this fraction of the rest.
_FILM_FRACTION = 1 / 2
_BOARDS_FRACTION = 1 / 3
# Base 64 holds three bytes in four characters.
_BASE64_GROWTH = 4 / 3
# What a transparent picture is shown on, if its ink is too light for white.
_DARK_BACKDROP = Colour(20, 22, 29, 255)
_LIGHT_INK = 170
# The longer side of the small picture that its ink is judged from.
_INK_SAMPLE_SIDE = 256


class Html(Still):
    """One web page that needs no other file. A reader can pan, zoom and read each square."""

    needs_thumbnail = True

    title: str = setting(String(), "", "The page's title. The default names the pieces.")
    description: str = setting(
        String(),
        "",
        "What the picture shows, for screen readers and for the page's own notes. The default "
        "says how the game ended.",
    )
    film: bool = setting(
        Flag(),
        True,
        "Whether the page of an animated scene also holds its film. The film has the settings of "
        "the scene's first MP4 or WebM, and is no larger than the page's size.",
    )
    max_bytes: int = setting(
        ByteCountType(),
        "25MB",
        "The largest that the file may be. To fit, the page keeps only the central part of the "
        "exact board, and lowers the quality and then the resolution of the picture.",
    )

    def resolved(self) -> Self:
        super().resolved()
        fix = "use a smaller size, or the format dzi"
        limits.WEB_PAGE_SIDE.enforce(max(self.page.size), fix, self.place("size"))
        return self

    def unused_settings(self) -> dict[str, str]:
        not_printed = dict.fromkeys(("bleed", "crop_marks"), "a web page is not trimmed")
        return super().unused_settings() | not_printed

    @property
    def page(self) -> Page:
        return super().page._replace(bleed=0)

    @property
    def sheet(self) -> Page:
        return self.page

    @property
    def has_film(self) -> bool:
        return self.film

    def memory_bytes(self, threads: int) -> float:
        return super().memory_bytes(threads) + pyramid_memory_bytes(self.page.whole.width)

    def least_bytes(self, duration: float, steps: int) -> float:
        return 0

    def conflict_at(self, path: Path, is_named: bool) -> str:
        if not is_named and is_other_document(path):
            return f"the page would replace {path}, which render did not write"
        return super().conflict_at(path, is_named)

    def write(self, context: ExportContext, path: Path) -> None:
        from render.export.web.boards import pack_boards
        from render.export.web.columns import size_of
        from render.export.web.document import Document
        from render.export.web.stored_picture import StoredPicture

        picture = self._opaque_picture(context)
        panels = context.panels(picture, self.time)
        run = panels[0].run
        data: dict[str, Any] = {"panels": [_panel_data(panel) for panel in panels]}
        data |= {"hasText": _has_text(picture), "film": None, "boards": [], "picture": None}
        document = Document(
            recipe=context.recipe,
            title=self.title or _default_title([panel.run.simulation for panel in panels]),
            description=self.description or _default_description(run.simulation, run.summary),
            scene_yaml=context.scene_yaml(),
            background=picture.background,
            poster="",
            data=data,
        )

        def room() -> int:
            return self.max_bytes - len(document.html())

        if self.film and context.is_animated:
            data["film"] = self._film_data(context, path, room() * _FILM_FRACTION)
        boards = pack_boards(panels, room() * _BOARDS_FRACTION)
        stored = StoredPicture(self, context, picture, room() - size_of(boards.boards))
        data["picture"] = stored.data()
        document = document._replace(poster=stored.poster)
        if boards.is_over_budget or size_of(boards.boards) > room():
            boards = pack_boards(panels, room() - len(panels))
        _add_boards(data, boards)
        if room() < 0:
            raise self._too_large(len(document.html()))
        for warning in boards.warnings:
            listener().warn(warning)
        self._report_losses(stored.is_lossy, stored.finest_size)
        _note_inexact_games(panels, self.page)
        path.write_bytes(document.html())

    def _opaque_picture(self, context: ExportContext) -> Picture:
        """Return the picture. A transparent one is put on a colour that shows its ink."""
        from render.draw.raster.painter import Painter

        picture = context.picture(self.page, self.time)
        if picture.background.opaque:
            return picture
        zoom = min(1, _INK_SAMPLE_SIDE / max(self.page.size))
        width, height = scale_sides(self.page.size, zoom)
        small = self.page._replace(width=width, height=height, scale=self.scale * zoom)
        with listening(Listener()):
            pixels = Painter(context.picture(small, self.time)).paint()
        blue, green, red, alpha = pixels.sum(axis=(0, 1), dtype=np.float64)
        is_light = 255 * np.dot((red, green, blue), LUMINANCE_WEIGHTS) > _LIGHT_INK * alpha
        name, backdrop = ("near black", _DARK_BACKDROP) if is_light else ("white", WHITE)
        listener().note(f"the page shows the transparent background as {name}")
        return picture._replace(background=picture.background.over(backdrop))

    def _film_data(
        self, context: ExportContext, path: Path, most_bytes: float
    ) -> dict[str, Any] | None:
        """Encode the film beside `path`, and return it with its captions, if it can fit."""
        from render.export.web.columns import size_of, to_base64

        film = self._film_output(context)
        film_context = context.for_output(film)
        data = {"type": f"video/{film.format}", "loops": film_context.loops, "video": ""}
        data["captions"] = list(film_context.subtitles())
        budget = int((most_bytes - size_of(data)) / _BASE64_GROWTH)
        file = path.with_name(f"film.{film.ending}")
        film.write(film_context, file)
        if not film.shrink_to_fit(film_context, file, min(budget, film.max_bytes or budget)):
            listener().warn(
                f"the page has no film, since none fits in {format_bytes(max(0, budget))}: "
                "raise max_bytes, or set film: false"
            )
            return None
        return data | {"video": to_base64(file.read_bytes())}

    def _film_output(self, context: ExportContext) -> Mp4 | Webm:
        """Return the film to hold: one that is like the scene's own, and that browsers can play."""
        films = [output for output in context.outputs if isinstance(output, Film)]
        # An MP4 plays in more browsers, and a WebM keeps a transparent background.
        names = ("mp4", "webm") if context.background.opaque else ("webm",)
        film = next((film for film in films if film.format in names), None)
        film = film or self._new_film(names[0], films)
        assert isinstance(film, Mp4 | Webm)
        zoom = min(1, max(self.page.size) / max(film.page.size))
        size = even_size(film.page.size, zoom)
        return film.replace(size=size, scale=film.scale * zoom, range=None, name=None)

    def _new_film(self, name: str, others: list[Film]) -> Film:
        """Return a film in a format, shaped like the first of `others`, or else like the page."""
        film_type: type[Film] = Mp4 if name == "mp4" else Webm
        film = Record(film_type).read(to_node({"format": name}, self.place()), name)
        if others:
            shared = {"size", "fps", "scale", "loudness"} & others[0].settings.keys()
            return film.replace(**{key: getattr(others[0], key) for key in shared})
        zoom = max(film.page.size) / max(self.page.size)
        scale = self.scale * zoom * self.dpi / film.page.dpi
        return film.replace(size=even_size(self.page.size, zoom), scale=scale)

    def _report_losses(self, is_lossy: bool, finest_size: tuple[int, int]) -> None:
        to_fit = f"to fit in {format_bytes(self.max_bytes)}, the page's picture"
        if finest_size != self.page.whole.size:
            width, height = finest_size
            listener().warn(f"{to_fit} has only {width} × {height} pixels: raise max_bytes")
        elif is_lossy:
            listener().note(f"{to_fit} has lossy compression")

    def _too_large(self, least_bytes: int) -> RenderError:
        cause = (
            f"no page of this scene fits in {format_bytes(self.max_bytes)}: the smallest is "
            f"{format_bytes(least_bytes)}"
        )
        # The margin covers the rounding of the number, and the change that it makes to the recipe.
        fix = f"raise max_bytes to {format_bytes(least_bytes * 1.02 + 100)}"
        return RenderError(cause, fix, self.place("max_bytes"))


def _has_text(picture: Picture) -> bool:
    """Return whether the picture has words of its own, which the page's title must not cover."""
    return any(isinstance(shape, Text) for group in picture.groups for shape in group.shapes)


def _panel_data(panel: PanelView) -> dict[str, Any]:
    """Return a panel as static/page.js reads it. Its `board` is filled in later."""
    squares = panel.squares and {
        "colours": [colour[:3] for colour in panel.squares.colours],
        "clip": panel.squares.clip,
        "hasOtherMarks": panel.squares.has_other_marks,
        "hasPageMarks": panel.squares.has_page_marks,
    }
    return {"camera": panel.camera, "squares": squares, "board": 0}


def _add_boards(data: dict[str, Any], boards: PackedBoards) -> None:
    data["boards"] = boards.boards
    for panel, index in zip(data["panels"], boards.indices, strict=True):
        panel["board"] = index


def _note_inexact_games(panels: list[PanelView], page: Page) -> None:
    """Say so if a game's squares are too small for the picture, and cannot be drawn exactly."""
    for panel in panels:
        if panel.run.territory and not panel.squares and panel.camera["cell"] * page.width < 1:
            listener().warn(
                "the page cannot zoom down to single squares: that needs a finished game, drawn as "
                "plain cells in its factions' colours, with no symmetry or wrap"
            )
            return


def _listed(words: list[str]) -> str:
    """Join distinct words as "a, b and c"."""
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} and {last}" if others else last


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _default_title(simulations: list[Simulation]) -> str:
    """Return a title such as "Black and red", or "The walk of the knight"."""
    players = [player for simulation in simulations for player in simulation.players]
    if simulations[0].offers(Feature.FACTIONS):
        return _capitalised(_listed([player.name or player.piece.name for player in players]))
    pieces = _listed([player.piece.name for player in players])
    if "(" in pieces:  # Some piece has no name, and its leaps would make a poor title.
        return f"A {simulations[0].kind}"
    if simulations[0].offers(Feature.MOVES):
        return f"The {'walks' if len(players) > 1 else 'walk'} of the {pieces}"
    return f"The {simulations[0].kind} of the {pieces}"


def _default_description(simulation: Simulation, summary: str) -> str:
    return f"{_default_title([simulation])}, on a numbered board. {_capitalised(summary)}."
