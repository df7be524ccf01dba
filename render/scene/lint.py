"""Warnings about what a scene accepts, but was probably not meant.

Nothing here knows any particular key. Each kind of value has its own `warning` about how it was
typed, and each section has its `warnings` and its `unused_settings`.
This walks the schema and asks them.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from render.base.errors import SceneError, SourceLocation, located
from render.export.video.film import Film
from render.scene.animation import Track
from render.scene.keyframes import KeyframeTrack
from render.scene.page import PANEL_SETTINGS
from render.scene.scene import SCENE, Scene
from render.schema.containers import Either, Nullable
from render.schema.nodes import Node, word_of
from render.schema.paths import Change, Visit, locate, walk, with_value
from render.schema.scalars import Number
from render.schema.sections import Section
from render.schema.value_type import Steps, ValueType, inside

# What a warning is about: a key, by its steps or by where it was typed.
SettingId = tuple[Hashable, ...]


class Linter:
    """Gathered from a scene, or from every variant of a sweep.

    A key is warned of only if it is set somewhere and has an effect nowhere: in no variant, and
    neither with the scene's own values nor once its tracks have changed them.
    """

    def __init__(self) -> None:
        self._doubts: dict[Hashable, str] = {}
        self._idle_everywhere: set[SettingId] | None = None
        self._idle_and_set: dict[SettingId, str] = {}

    @property
    def warnings(self) -> list[str]:
        everywhere = self._idle_everywhere or set()
        unused = [text for setting, text in self._idle_and_set.items() if setting in everywhere]
        return [*self._doubts.values(), *unused]

    def consider(self, scene: Scene, overrides: Sequence[Change]) -> None:
        """`scene` has just the outputs that are wanted. `overrides` came from --set or a sweep."""
        tracks = list(_tracks(scene))
        tracked = {steps for _, steps, _ in tracks}
        moving = scene
        for typed, steps, track in tracks:
            with suppress(SceneError):  # another track may have taken its value away
                moving = with_value(moving, steps, track.values[0], typed.path.place)
            if warning := _track_doubt(typed, track):
                self._doubt(typed.path.place, f"the track {typed.path.text} {warning}")
        unused = self._survey(scene, tracked)
        if tracks and self._idle_and_set:
            unused &= self._survey(moving, tracked)
        if tracks:
            self._check_overrides(scene, overrides, tracked)
        if self._idle_everywhere is None:
            self._idle_everywhere = unused
        self._idle_everywhere &= unused

    def _doubt(self, place: SourceLocation, text: str, once_as: Hashable = None) -> None:
        self._doubts.setdefault(once_as or located(place, text), located(place, text))

    def _survey(self, scene: Scene, tracked: set[Steps]) -> set[SettingId]:
        visits = {visit.steps: visit for visit in [Visit((), SCENE, scene), *walk(SCENE, scene)]}
        has_parts = bool(scene.panels or scene.shots)

        def setting(owner: Visit, name: str) -> SettingId:
            # Panels and shots each have a copy of a key that was typed only once.
            if has_parts and name in owner.value.places:
                return owner.value.places[name], name
            return *owner.steps, name

        unused = {}
        sections = [own for own in _sections(visits) if _is_drawn(own[0], visits)]
        for steps, section in sections:
            for path, warning in {**section.typing_warnings, **section.warnings()}.items():
                owner, name = _owner(visits, steps, path)
                text = f"{inside(owner.where, name)} {warning}"
                once_as = (setting(owner, name), warning) if has_parts else None
                self._doubt(owner.value.place(name), text, once_as)
            for path, why in section.unused_settings().items():
                owner, name = _owner(visits, steps, path)
                own_steps = (*owner.steps, name)
                unused[own_steps] = setting(owner, name)
                is_tracked = any(track[: len(own_steps)] == own_steps for track in tracked)
                if is_tracked or not owner.value.is_default(name):
                    what = "its track" if is_tracked else "it"
                    text = f"{inside(owner.where, name)} has no effect, since {why}: remove {what}"
                    message = located(owner.value.place(name), text)
                    self._idle_and_set.setdefault(unused[own_steps], message)
        in_use = {
            setting(visits[steps], name)
            for steps, section in (sections if has_parts else ())
            for name in section.settings
            if (*steps, name) not in unused and _is_drawn((*steps, name), visits)
        }
        return set(unused.values()) - in_use

    def _check_overrides(
        self, scene: Scene, overrides: Sequence[Change], tracked: set[Steps]
    ) -> None:
        timed = (isinstance(o, Film) or getattr(o, "time", None) is not None for o in scene.outputs)
        if not any(timed):
            return
        for path, _, place in overrides:
            with suppress(SceneError):  # a later change has taken the path away
                steps = _steps(scene, path)
                if any(steps[: len(track)] == track for track in tracked):
                    self._doubt(
                        place,
                        f"{path} has a track, which overrides it in films and at a time: "
                        "change the track, under animation.tracks",
                    )


def _tracks(scene: Scene) -> Iterator[tuple[Track, Steps, KeyframeTrack]]:
    """Yield each track as typed, the full path of a value that it moves, and its keyframes."""
    for index, page in enumerate(scene.timeline.pages):
        prefix: Steps = ("shots", index) if scene.shots else ()
        for typed in dict.fromkeys([*scene.timing.tracks, *page.timing.tracks]):
            with suppress(SceneError):  # A track of the scene need not reach every shot.
                alone = page.timing.replace(tracks=(typed,))
                for _, track in list(page.keyframe_tracks(alone, None)):
                    yield typed, (*prefix, *track.steps), track


def _is_drawn(steps: Steps, visits: dict[Steps, Visit]) -> bool:
    """Where there are panels, the keys that they inherit are drawn only by way of them."""
    start = 2 if steps[:1] == ("shots",) else 0
    if len(steps) <= start or steps[start] not in PANEL_SETTINGS:
        return True
    return not visits[steps[:start]].value.panels


def _steps(scene: Scene, path: str) -> Steps:
    return locate(SCENE, scene, path, scene.place()).steps


def _sections(visits: dict[Steps, Visit]) -> Iterator[tuple[Steps, Section]]:
    for steps, visit in visits.items():
        if isinstance(visit.value, Section):
            yield steps, visit.value


def _owner(visits: dict[Steps, Visit], start: Steps, path: str) -> tuple[Visit, str]:
    """The section that holds the key at the end of a path, and that key."""
    *outer, name = path.split(".")
    return visits[(*start, *(int(step) if step.isdigit() else step for step in outer))], name


def _track_doubt(typed: Track, track: KeyframeTrack) -> str:
    nodes = [value.node for value in typed.values]
    warnings = (track.value_type.warning(node, in_list=True) for node in nodes)
    return next(filter(None, warnings), "") or _decimal_comma_doubt(track.value_type, nodes)


def _decimal_comma_doubt(value_type: ValueType[object], nodes: Sequence[Node]) -> str:
    """[0,1,0,4] may be [0.1, 0.4], if those are usual values and the whole numbers are not."""
    while isinstance(value_type, Nullable | Either):
        value_type = value_type.inner if isinstance(value_type, Nullable) else value_type.simple
    texts = list(map(word_of, nodes))
    is_unspaced = ",".join(texts) in nodes[0].place.text
    if not (isinstance(value_type, Number) and value_type.usual and is_unspaced):
        return ""
    if len(texts) < 4 or len(texts) % 2 or not all(re.fullmatch(r"\d+", text) for text in texts):
        return ""
    decimals = [f"{whole}.{part}" for whole, part in zip(texts[::2], texts[1::2], strict=True)]
    _, most = value_type.usual
    if max(map(float, decimals)) <= most < max(map(float, texts)):
        fix = f"if those are decimal commas, write [{', '.join(decimals)}]"
        return f"has {len(texts)} values: {fix}"
    return ""
