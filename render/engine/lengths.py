"""Lengths in a page's units become shares and cells, once the page and the camera are known."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from render.draw.viewport import Page
from render.scene.keyframes import KeyframeTrack
from render.scene.panel import PANEL, Panel
from render.schema.lengths import LengthType, PageLength
from render.schema.paths import Visit, locate, walk

P = TypeVar("P", bound=Panel)


def measures_in(panel: Panel, keys: Sequence[str]) -> list[Visit]:
    visits = []
    for name in keys:
        for visit in walk(panel.settings[name].value_type, getattr(panel, name)):
            if isinstance(visit.value, PageLength):
                visits.append(visit._replace(steps=(name, *visit.steps)))
    return visits


def moves_measures(track: KeyframeTrack) -> bool:
    inner = (visit.value for value in track.values for visit in walk(track.value_type, value))
    return any(isinstance(value, PageLength) for value in chain(track.values, inner))


def measured(panel: P, keys: Sequence[str], page: Page, cell_size: float | None = None) -> P:
    """With those under some of its keys resolved. Without a `cell_size`, only the shares are."""
    for visit in measures_in(panel, keys):
        value_type = visit.value_type.type_of(visit.value)
        assert isinstance(value_type, LengthType)
        unit = page.trimmed.shorter if value_type.fraction else cell_size
        if unit:
            pixels = (visit.value.inches * page.dpi + visit.value.pixels) * page.scale
            rebuild = locate(PANEL, panel, visit.path, panel.place()).rebuild
            panel = rebuild(value_type.in_own_unit(visit.value, pixels, unit))
    return panel
