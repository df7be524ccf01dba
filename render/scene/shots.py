"""A shot: the scene with changes, for so many seconds."""

from __future__ import annotations

from typing import Self

from render.base import limits
from render.scene.animation import Caption
from render.scene.page import PageSettings
from render.scene.panel import Panel
from render.scene.parts import CHANGES, PartList, SetEntry, WithParts
from render.schema.containers import Nullable, Verbatim
from render.schema.nodes import Scalar
from render.schema.scalars import Name, Number, String, tidy
from render.schema.sections import setting
from render.style.layers.visibility import SECONDS, on_the_films_clock
from render.style.text.facts import check_facts


class Shot(PageSettings):
    """The scene with changes, as a panel is. Its own tracks, captions and times count from its
    start, and win over the scene's."""

    name: str | None = setting(Nullable(Name(), ""), None, "Names the shot in paths.")
    set: tuple[SetEntry, ...] = setting(CHANGES, {}, "Paths and values, for this shot alone.")
    duration: float = setting(
        Nullable(Number(0.001, 1e6, usual=(1, 30), unit="seconds"), "auto"),
        None,
        "auto is that of its own animation, or else 6.",
        "seconds",
    )
    dissolve: float = setting(SECONDS, 0, "Its first seconds mix with the shot before.", "seconds")
    caption: str = setting(String(), "", "One caption for all of it.")

    def resolved(self) -> Self:
        duration = self.duration or self.timing.duration
        if self.dissolve > duration:
            cause = f"the dissolve is longer than its shot, which lasts {tidy(duration)} s"
            raise self.error("dissolve", cause, f"use {tidy(duration)} at most")
        timing = self.timing.lasting(duration)
        shot = super().resolved().replace(duration=duration, animation=timing)
        check_facts(self.caption, shot.lead.simulation.fact_names, self.place("caption"))
        tracks = shot.checked_tracks(timing)
        return shot.replace(animation=timing.replace(tracks=tuple(map(tracks.get, timing.tracks))))

    @property
    def captions(self) -> tuple[Caption, ...]:
        whole = Caption(0, Verbatim(Scalar(self.caption, self.place("caption"), quoted=True)))
        return (whole, *self.timing.captions) if self.caption else self.timing.captions


_INHERITED = [*Panel.settings, "panels", "layout", "overlay"]
SHOTS = PartList(WithParts(Shot), _INHERITED, limits.SHOTS, on_the_films_clock)
