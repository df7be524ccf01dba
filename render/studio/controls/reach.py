"""Explains why an edit that was made does not show in the picture, or in some parts of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.scene.scene import Scene
from render.schema.sections import Section
from render.schema.value_type import Steps
from render.studio.edit import keyframes
from render.studio.edit.overrides import Override
from render.studio.edit.revision import EditRequest
from render.studio.trees import (
    LAYER_LISTS,
    canonical_steps,
    dotted,
    enclosing_part,
    part_title,
    parts_inside,
    starts_with,
    value_at,
)
from render.style.layers.layer import Layer

# The edits that change how something looks, as opposed to those of the timeline.
_EXPLAINED = {"value", "yaml", "words", "look", "add", "toggle move"}
_MOST_NAMED_PARTS = 3


class Obstacle(NamedTuple):
    """A reason why an edit does not show."""

    note: str
    # False if the edit still shows in some panels or shots.
    is_total: bool = True


class Reach(NamedTuple):
    """Whether some edits show anywhere, and sentences on where they do not."""

    has_effect: bool
    notes: list[str]


def reach_of(edits: Sequence[EditRequest], scene: Scene, overrides: Sequence[Override]) -> Reach:
    """Return how far some edits reach, in the scene that they have made."""
    obstacles_by_edit = []
    for edit in edits:
        obstacles: list[Obstacle] = []
        if edit.keys() & _EXPLAINED:
            with suppress(SceneError):  # A later edit may have removed what the path led to.
                steps = canonical_steps(scene, str(edit["path"]))
                obstacles += _overriding_parts(scene, steps, overrides)
                obstacles += _unused_settings(scene, steps, edit)
                obstacles += _scene_tracks(scene, steps)
        obstacles_by_edit.append(obstacles)
    is_blocked = [any(each.is_total for each in obstacles) for obstacles in obstacles_by_edit]
    has_effect = not edits or not all(is_blocked)
    # Of several edits that are made as one, some may well be idle.
    notes = (
        each.note
        for obstacles in obstacles_by_edit
        for each in obstacles
        if not (has_effect and each.is_total)
    )
    return Reach(has_effect, list(dict.fromkeys(notes)))


def _overriding_parts(
    scene: Scene, steps: Steps, overrides: Sequence[Override]
) -> Iterator[Obstacle]:
    """Name the shots and panels that inherit from where an edit was made, but not this value."""
    scope = enclosing_part(steps)
    inside = steps[len(scope) :]
    targets = {override.target for override in overrides}
    parts = dict(parts_inside(value_at(scene, scope), scope))
    blocking = [
        part
        for part in parts
        if any((*part, *inside[:length]) in targets for length in range(1, len(inside) + 1))
    ]
    if not blocking:
        return
    # What is drawn is the parts that have none inside them. With shots, that is only theirs.
    drawn = [part for part in parts if (*part, "panels", 0) not in parts]
    drawn = [part for part in drawn if part[0] == "shots" or not scene.shots]
    is_total = all(any(starts_with(part, other) for other in blocking) for part in drawn)
    titles = [part_title(parts[part], int(part[-1])) for part in blocking]
    names = ", ".join(titles[:_MOST_NAMED_PARTS])
    if len(titles) > _MOST_NAMED_PARTS:
        names += f" and {len(titles) - _MOST_NAMED_PARTS} more"
    has_own_list = inside[0] in LAYER_LISTS and (*blocking[0], inside[0]) in targets
    what = "layers" if has_own_list else "value"
    ending = f"its own {what}. Select it" if len(titles) == 1 else f"their own {what}. Select each"
    verb = "has" if len(titles) == 1 else "have"
    note = f"This does not reach {names}, which {verb} {ending} to change that, or to reset it."
    yield Obstacle(note, is_total)


def _unused_settings(scene: Scene, steps: Steps, edit: EditRequest) -> Iterator[Obstacle]:
    """Say if an edit is to a hidden layer, or to a setting that its section has no use for."""
    if edit.get("value", True) is None or steps[-1] in ("hidden", "name"):
        return
    for length in range(len(steps)):
        section = value_at(scene, steps[:length])
        if not isinstance(section, Section):
            continue
        if isinstance(section, Layer) and section.hidden:
            yield Obstacle("This layer is hidden. Press its eye in the layer list to show it.")
        if getattr(section, "shots", ()):  # Each shot may have a use for it.
            continue
        for path, why in section.unused_settings().items():
            if f"{dotted(steps[length:])}.".startswith(f"{path}."):
                yield Obstacle(f"This does not change the picture: {why}.")


def _scene_tracks(scene: Scene, steps: Steps) -> Iterator[Obstacle]:
    """Say if a value in a shot is moved by a track of the whole film, and by none of the shot's."""
    shot = keyframes.enclosing_shot(steps)
    if not shot:
        return

    def is_tracked_by(page: Steps) -> bool:
        tracks = keyframes.resolved_tracks(value_at(scene, page))
        return any(starts_with(steps[len(shot) :], tracked) for tracked, _, _ in tracks)

    if is_tracked_by(()) and not is_tracked_by(shot):
        yield Obstacle("The whole film has keyframes for this. Press ◇ to give the shot its own.")
