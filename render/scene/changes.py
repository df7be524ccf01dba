"""Applies changes to a scene as it was typed. They come from `set`, `--set` and sweeps.

Two things make this more than assignment. Some defaults depend on other settings, so the result
must not depend on the order of the changes. And a change can remove a value that an inherited track
moves. That track is then an orphan, and is dropped with a warning.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from render.base.errors import SceneError, located
from render.base.named_tuple import NamedTuple
from render.scene.animation import DurationType
from render.scene.scene import SCENE, Scene
from render.scene.sound_plan import volume_targets
from render.schema.nodes import Entry, MappingNode, Node, Scalar, to_node
from render.schema.paths import Change, assign, steps_of
from render.schema.sections import names_that_affect
from render.schema.value_type import Affects
from render.style.marks import MARKS

# The default layers depend on the simulation, and the default outputs on the animation.
_DEPENDENT = [name for name, declared in Scene.settings.items() if callable(declared.default)]


class Changed(NamedTuple):
    """A scene's tree, with the changes so far that reached into a default list.

    Changing `layers.0.width` in a scene with no `layers` writes the default layers out. If a later
    change picks another simulation, the default is another list. So the changes in `in_defaults`
    are made again after each later change.
    """

    tree: Node
    in_defaults: tuple[Change, ...] = ()


def top_setting(change: Change) -> str:
    """Return the first step of a change's path, such as "layers"."""
    return steps_of(change.path, change.place)[0]


def refuse_origin(change: Change) -> None:
    """Refuse a change to `extends` or `set`, which have been applied by now."""
    if top_setting(change) in ("extends", "set"):
        cause = f"{change.path} cannot be set this way"
        raise SceneError(cause, "write it in the file", change.place)


def apply(before: Changed, changes: Sequence[Change]) -> Changed:
    """Return a scene's tree with more changes made to it."""
    for change in changes:
        refuse_origin(change)
    try:
        return _defaults_last(before, changes)
    except SceneError as error:
        try:  # a change may reach into a default that a later one takes away
            return Changed(_in_order(before.tree, changes))
        except SceneError:
            raise error from None


def _in_order(tree: Node, changes: Sequence[Change]) -> Node:
    for change in changes:
        tree = assign(SCENE, tree, change)
    return tree


def _defaults_last(before: Changed, changes: Sequence[Change]) -> Changed:
    """Make the changes to settings with dependent defaults after all the others."""
    tree = SCENE.mapping_of(before.tree, "").without(*map(top_setting, before.in_defaults))
    early = [change for change in changes if top_setting(change) not in _DEPENDENT]
    late = [change for change in changes if top_setting(change) in _DEPENDENT]
    # A change to a whole list makes the earlier changes inside its default obsolete.
    whole_lists = (change for change in late if len(steps_of(change.path, change.place)) == 1)
    replaced = set(map(top_setting, whole_lists))
    repeated = [change for change in before.in_defaults if top_setting(change) not in replaced]
    late = repeated + late
    untyped = {name for name in _DEPENDENT if tree.get(name) is None} - replaced
    in_defaults = tuple(change for change in late if top_setting(change) in untyped)
    return Changed(_in_order(tree, early + late), in_defaults)


@cache
def _reshaping_settings() -> set[str]:
    """Return the settings that decide what a layer is called, or which other settings it has."""
    list(MARKS.values())  # This imports every mark, since only imported sections are searched.
    return names_that_affect(Affects.PATHS)


def may_orphan(tree: Node, changes: Sequence[Change]) -> bool:
    """Return whether the changes might take away a value that a track moves.

    This is a quick, cautious test. When it is false, a sweep need not read each variant twice.
    """
    tracks = [steps_of(track.text, track.place) for track, _ in _tracks(tree).values()]
    if not tracks:
        return False
    for change in changes:
        steps = steps_of(change.path, change.place)
        if steps[0] == "simulation" or steps[-1] in _reshaping_settings():
            return True
        # The change may replace something that holds a track's value. The first two steps are not
        # compared, since a layer can be named by its name, its mark or its index.
        if any(len(steps) < len(track) and track[2 : len(steps)] == steps[2:] for track in tracks):
            return True
    return False


def without_orphans(before: Node, after: Node) -> tuple[Node, list[str]]:
    """Return `after` without the tracks whose values it has lost since `before`, and warnings."""
    earlier = _tracks(before)
    kept = [entry for name, entry in _tracks(after).items() if earlier.get(name) is entry]
    now = _motionless(after) if kept else None
    if now is None:
        return after, []
    warnings = []
    for track, _ in kept:
        cause = _why_unreachable(now, track.text)
        then = _motionless(before) if cause else None
        if then and not _why_unreachable(then, track.text):
            removal = Change(
                f"animation.tracks.{track.text}", to_node(None, track.place), track.place
            )
            after = assign(SCENE, after, removal)
            text = f"the track {track.text} is dropped, since {cause}: set it to null to say so"
            warnings.append(located(track.place, text))
    return after, warnings


def _tracks(tree: Node) -> dict[str, Entry]:
    """Return the entries of a tree's `animation.tracks`, by their paths."""
    node: Node | None = tree
    for name in ("animation", "tracks"):
        node = node.get(name) if isinstance(node, MappingNode) else None
    if not isinstance(node, MappingNode):
        return {}
    return {name: entry for name, entry in node.entries.items() if node.get(name)}


def _motionless(tree: Node) -> Scene | None:
    """Read a tree without its tracks, outputs and sweep. Return None if it is not valid."""
    mapping = SCENE.mapping_of(tree, "").without("sweep")
    # The film is long enough for any sound.
    mapping = mapping.put("animation", to_node({"duration": DurationType().high}, tree.place))
    try:
        return SCENE.read(mapping.put("outputs", to_node("png", tree.place)), "")
    except SceneError:
        return None


def _why_unreachable(scene: Scene, path: str) -> str:
    """Return why a track's path leads nowhere, or "" if any shot has its value."""
    cause = ""
    for shot in scene.timeline.pages:
        try:
            if steps_of(path, scene.place())[0] == "sound":
                volume_targets(scene, scene.shots, Scalar(path, scene.place()))
            else:
                shot.targets(Scalar(path, scene.place()))
        except SceneError as error:
            cause = cause or error.cause
        else:
            return ""
    return cause
