"""Finds what a scene accepts, but was probably not meant, and words it as warnings.

Nothing here knows any particular setting. Each value type has a `warning` about how it was typed,
and each section has its `warnings` and its `unused_settings`. This module walks the scene and
collects them.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from render.base.errors import SceneError, SourceLocation, counted, located
from render.scene.animation import Track
from render.scene.keyframes import KeyframeTrack
from render.scene.page import PANEL_SETTINGS
from render.scene.panel import LAYERS
from render.scene.scene import SCENE, Scene
from render.scene.shared_layers import sharing_layers
from render.schema.containers import Either, Nullable
from render.schema.nodes import Node, word_of
from render.schema.paths import Change, Visit, locate, walk
from render.schema.scalars import AmountType, Number, parse_number
from render.schema.sections import Section
from render.schema.value_type import Steps, ValueType, join_path

# Identifies a setting: by its path, or by where it was typed if panels or shots have copies of it.
SettingId = tuple[Hashable, ...]

_MOST_SURVEYED_SWITCHES = 24


class Linter:
    """Collects the warnings of a scene, or of every variant of a sweep.

    A setting is reported as unused only if it is set somewhere and has an effect nowhere: in no
    variant, no panel and no shot, either before or after the tracks have changed the scene.
    """

    def __init__(self) -> None:
        self._warnings: dict[Hashable, str] = {}
        # The settings that have had no effect in any variant so far.
        self._unused_everywhere: set[SettingId] | None = None
        # The warning for each setting that is set, and has no effect, in some variant.
        self._unused_but_set: dict[SettingId, str] = {}

    @property
    def warnings(self) -> list[str]:
        """The warnings so far, each with its file and line."""
        everywhere = self._unused_everywhere or set()
        unused = [text for identity, text in self._unused_but_set.items() if identity in everywhere]
        return [*self._warnings.values(), *unused]

    def consider(self, scene: Scene, overrides: Sequence[Change]) -> None:
        """Add the warnings of one scene or variant.

        `scene` has only the outputs that are wanted. `overrides` came from `--set` or a sweep.
        """
        tracks = list(_tracks(scene))
        tracked = {steps for _, steps, _ in tracks}
        for typed, _, track in tracks:
            if warning := _track_warning(typed, track):
                self._warn(typed.path.place, f"the track {typed.path.text} {warning}")
        with sharing_layers():
            unused = self._survey(scene, tracked)
        most_switches = max([0, *(len(track.values) for *_, track in tracks if track.switches)])
        if most_switches or (tracks and self._unused_but_set):
            for index in range(min(max(most_switches, 1), _MOST_SURVEYED_SWITCHES)):
                with sharing_layers():
                    unused &= self._survey(_with_keyframe(scene, tracks, index), tracked)
        if tracks:
            self._check_overrides(scene, overrides, tracked)
        if self._unused_everywhere is None:
            self._unused_everywhere = unused
        self._unused_everywhere &= unused

    def _warn(self, place: SourceLocation, text: str, once_as: Hashable = None) -> None:
        """Add a warning, unless there is one already with the same text or the same `once_as`."""
        self._warnings.setdefault(once_as or located(place, text), located(place, text))

    def _survey(self, scene: Scene, tracked: set[Steps]) -> set[SettingId]:
        """Add the warnings of every section, and return the settings that have no effect.

        `tracked` are the paths of the values that tracks move.
        """
        visits = _visits(scene, tracked)
        has_parts = bool(scene.panels or scene.shots)

        def identity(owner: Visit, name: str) -> SettingId:
            # Panels and shots each have a copy of a setting that was typed only once.
            if has_parts and name in owner.value.places:
                return owner.value.places[name], name
            return *owner.steps, name

        unused = {}
        sections = [
            (steps, section) for steps, section in _sections(visits) if _is_drawn(steps, visits)
        ]
        read_elsewhere = {name for _, section in sections for name in section.reads_elsewhere}
        for steps, section in sections:
            for path, warning in {**section.typing_warnings, **section.warnings()}.items():
                owner, name = _owner(visits, steps, path)
                text = f"{join_path(owner.where, name)} {warning}"
                once_as = (identity(owner, name), warning) if has_parts else None
                self._warn(owner.value.place(name), text, once_as)
            for path, why in section.unused_settings().items():
                owner, name = _owner(visits, steps, path)
                if name in read_elsewhere:
                    continue
                setting_steps = (*owner.steps, name)
                unused[setting_steps] = identity(owner, name)
                is_tracked = any(track[: len(setting_steps)] == setting_steps for track in tracked)
                if is_tracked or not owner.value.is_default(name):
                    what = "its track" if is_tracked else "it"
                    text = (
                        f"{join_path(owner.where, name)} has no effect, since {why}: remove {what}"
                    )
                    message = located(owner.value.place(name), text)
                    self._unused_but_set.setdefault(unused[setting_steps], message)
        in_use = {
            identity(visits[steps], name)
            for steps, section in (sections if has_parts else ())
            for name in section.settings
            if (*steps, name) not in unused and _is_drawn((*steps, name), visits)
        }
        return set(unused.values()) - in_use

    def _check_overrides(
        self, scene: Scene, overrides: Sequence[Change], tracked: set[Steps]
    ) -> None:
        """Warn of a change from outside that a track will override."""
        timed = (
            output.has_film or getattr(output, "time", None) is not None for output in scene.outputs
        )
        if not any(timed):
            return
        for path, _, place in overrides:
            with suppress(SceneError):  # a later change has taken the path away
                steps = _steps(scene, path)
                if any(steps[: len(track)] == track for track in tracked):
                    self._warn(
                        place,
                        f"{path} has a track, which overrides it in films and at a time: "
                        "change the track, under animation.tracks",
                    )


def _visits(scene: Scene, tracked: set[Steps]) -> dict[Steps, Visit]:
    """Return every value in a scene, by its path.

    Panels and shots may share one list of layers. That is entered once, and again wherever a track
    leads into it.
    """
    on_a_track = {steps[:length] for steps in tracked for length in range(len(steps) + 1)}
    seen: set[int] = set()

    def enters(visit: Visit) -> bool:
        if visit.value_type is not LAYERS or visit.steps in on_a_track:
            return True
        is_new = id(visit.value) not in seen
        seen.add(id(visit.value))
        return is_new

    return {visit.steps: visit for visit in [Visit((), SCENE, scene), *walk(SCENE, scene, enters)]}


def _tracks(scene: Scene) -> Iterator[tuple[Track, Steps, KeyframeTrack]]:
    """Yield each track as typed, the full path of a value that it moves, and its keyframes."""
    for index, page in enumerate(scene.timeline.pages):
        prefix: Steps = ("shots", index) if scene.shots else ()
        for typed in dict.fromkeys([*scene.timing.tracks, *page.timing.tracks]):
            with suppress(SceneError):  # A track of the scene need not reach every shot.
                alone = page.timing.replace(tracks=(typed,))
                for _, track in list(page.keyframe_tracks(alone, None)):
                    yield typed, (*prefix, *track.steps), track
    for volume in scene.sound_plan.tracks:
        yield volume.typed, volume.keyframes.steps, volume.keyframes


def _with_keyframe(
    scene: Scene, tracks: Sequence[tuple[Track, Steps, KeyframeTrack]], index: int
) -> Scene:
    """Return the scene with each track at its first value, or at `index` if it switches."""
    for _, steps, track in tracks:
        value = track.values[min(index, len(track.values) - 1) if track.switches else 0]
        with suppress(SceneError):  # another track may have taken its value away
            scene = track.at_steps(steps).put(scene, value)
    return scene


def _is_drawn(steps: Steps, visits: dict[Steps, Visit]) -> bool:
    """Return whether a path is drawn itself, and is not just inherited by panels."""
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
    """Follow a dotted path from `start`. Return its last section, and its setting's name."""
    *outer, name = path.split(".")
    return visits[(*start, *(int(step) if step.isdigit() else step for step in outer))], name


def _track_warning(typed: Track, track: KeyframeTrack) -> str:
    """Return why a track's values may have been mistyped, or ""."""
    nodes = [value.node for value in typed.values]
    value_type = track.value_type
    warnings = (value_type.warning(node, in_list=True) for node in nodes)
    if warning := next(filter(None, warnings), ""):
        return warning
    while isinstance(value_type, Nullable | Either):
        value_type = value_type.inner if isinstance(value_type, Nullable) else value_type.simple
    if isinstance(value_type, AmountType):
        return _percentage_warning(nodes)
    return _decimal_comma_warning(value_type, nodes)


def _percentage_warning(nodes: Sequence[Node]) -> str:
    """Warn that moves with no unit, which run from 0 to just 100 or 1, may mean 0 to 100%."""
    numbers = [parse_number(word_of(node)) for node in nodes]
    plain = [number for number in numbers if number is not None]
    if len(plain) < len(numbers) or min(plain) != 0 or max(plain) not in (1, 100):
        return ""
    moves = counted(int(max(plain)), "move")
    return f"goes only as far as {moves}: for all of them write 100%, or else write {moves}"


def _decimal_comma_warning(value_type: ValueType[object], nodes: Sequence[Node]) -> str:
    """Warn that [0,1,0,4] may mean [0.1, 0.4], if only the decimals are usual values."""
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
