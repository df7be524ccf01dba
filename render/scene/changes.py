"""Changes to a scene as typed: `set`, --set and sweeps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from render.base.errors import SceneError, located
from render.scene.scene import SCENE, Scene
from render.schema.nodes import Entry, MappingNode, Node, Scalar, to_node
from render.schema.paths import Change, assign, steps_of
from render.schema.sections import names_that_affect
from render.schema.value_type import Affects

# The default layers depend on the simulation, and the default outputs on the animation.
_DEPENDENT = [name for name, key in Scene.settings.items() if callable(key.default)]
_RESHAPING = names_that_affect(Affects.PATHS)


class Changed(NamedTuple):
    """`in_defaults` are the changes so far that reach into a list which nobody typed.

    Making one writes that list out. So they are made again after any later change, to the list
    that is the default by then, and the order of the changes does not matter.
    """

    tree: Node
    in_defaults: tuple[Change, ...] = ()


def top_key(change: Change) -> str:
    return steps_of(change.path, change.place)[0]


def refuse_origin(change: Change) -> None:
    if top_key(change) in ("extends", "set"):
        cause = f"{change.path} cannot be set this way"
        raise SceneError(cause, "write it in the file", change.place)


def apply(before: Changed, changes: Sequence[Change]) -> Changed:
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
    tree = SCENE.mapping_of(before.tree, "").without(*map(top_key, before.in_defaults))
    early = [change for change in changes if top_key(change) not in _DEPENDENT]
    late = [change for change in changes if top_key(change) in _DEPENDENT]
    replaced = {top_key(c) for c in late if len(steps_of(c.path, c.place)) == 1}
    late[:0] = [change for change in before.in_defaults if top_key(change) not in replaced]
    untyped = {name for name in _DEPENDENT if tree.get(name) is None} - replaced
    in_defaults = tuple(change for change in late if top_key(change) in untyped)
    return Changed(_in_order(tree, early + late), in_defaults)


def may_orphan(tree: Node, changes: Sequence[Change]) -> bool:
    """False is certain, and spares each variant of a sweep a second reading."""
    tracks = [steps_of(track.text, track.place) for track, _ in _tracks(tree).values()]
    for change in changes:
        steps = steps_of(change.path, change.place)
        if steps[0] == "simulation" or steps[-1] in _RESHAPING:
            return True
        # A layer's own step is passed over, since it has several spellings.
        if any(len(steps) < len(track) and track[2 : len(steps)] == steps[2:] for track in tracks):
            return True
    return False


def without_orphans(before: Node, after: Node) -> tuple[Node, list[str]]:
    """Drop the tracks whose values a change has taken away, with a warning for each."""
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
    node: Node | None = tree
    for name in ("animation", "tracks"):
        node = node.get(name) if isinstance(node, MappingNode) else None
    if not isinstance(node, MappingNode):
        return {}
    return {name: entry for name, entry in node.entries.items() if node.get(name)}


def _motionless(tree: Node) -> Scene | None:
    try:
        return SCENE.read(SCENE.mapping_of(tree, "").without("animation", "outputs", "sweep"), "")
    except SceneError:
        return None


def _why_unreachable(scene: Scene, path: str) -> str:
    cause = ""
    for shot in scene.timeline.pages:
        try:
            shot.targets(Scalar(path, scene.place()))
        except SceneError as error:
            cause = cause or error.cause
        else:
            return ""
    return cause
