"""What a control does to the scene's text."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from render.errors import Place, SceneError
from render.scene.loading import load_text
from render.scene.parts import CHANGES
from render.scene.scene import SCENE, Scene
from render.schema.containers import ListOf
from render.schema.kind import Edit
from render.schema.nodes import MappingNode, Node, SequenceNode, to_node
from render.schema.paths import Change, assign, edit_for, locate, steps_of
from render.schema.reading import read_value, read_yaml
from render.schema.sections import OneOf
from render.studio.rewriting import rewritten

_CONTROL = Place("")


def apply(text: str, file: Path, edit: dict[str, Any]) -> str:
    """An edit has a `path`, and one of `value`, `yaml`, `add`, `remove` or `move`."""
    path = str(edit["path"])
    if "value" in edit:
        return with_value(text, file, path, to_node(edit["value"], _CONTROL))
    if "yaml" in edit:
        return with_value(text, file, path, read_value(str(edit["yaml"]).strip() or "null", ""))
    scene = load_text(text, file).scene()
    part = locate(SCENE, scene, path, _CONTROL)
    kind = part.kind
    names = [item.name for item in part.value]
    if not isinstance(kind, ListOf):
        raise SceneError(f"{path} is not a list")
    if "remove" in edit:
        text = _without_tracks(text, file, scene, path, part.value[edit["remove"]])

    def rework(node: Node) -> Node:
        items = list(kind.items_of(node))
        if "add" in edit:
            taken = [*names, *(name for item in items for name in kind.names_of(item)[:1])]
            items.append(_new_item(kind, str(edit["add"]), taken))
        elif "remove" in edit:
            del items[edit["remove"]]
        else:
            items.insert(edit["move"][1], items.pop(edit["move"][0]))
        return SequenceNode(tuple(items), node.place)

    return _changed(text, file, path, rework)


def with_value(text: str, file: Path, path: str, value: Node) -> str:
    return _changed(text, file, path, lambda _: value)


def _new_item(kind: ListOf[Any], tag: str, taken: list[str]) -> Node:
    """Named, if need be, so that paths to the items already there keep their meaning."""
    names = [tag, *(f"{tag}{number}" for number in range(2, 999))]
    name = next(name for name in names if name not in taken)
    if not isinstance(kind.item, OneOf):
        return to_node({"name": name}, _CONTROL)
    if name == tag:
        return to_node({kind.item.shorthand: tag}, _CONTROL)
    return to_node({kind.item.shorthand: tag, "name": name}, _CONTROL)


def _without_tracks(text: str, file: Path, scene: Scene, path: str, item: object) -> str:
    """A layer takes its tracks with it."""
    for track in scene.timing.tracks:
        owner = ".".join(track.path.text.split(".")[:2])
        if owner.startswith(f"{path}.") and locate(SCENE, scene, owner, _CONTROL).value is item:
            text = with_value(
                text, file, f"animation.tracks.{track.path.text}", to_node(None, _CONTROL)
            )
    return text


def _changed(text: str, file: Path, path: str, rework: Callable[[Node], Node]) -> str:
    """Where the change is written depends on extends and set, so each way is tried and checked."""
    source = load_text(text, file)
    made = []

    def remembered(node: Node) -> Node:
        made.append(rework(node))
        return made[-1]

    change = Change(path, to_node(None, _CONTROL), _CONTROL)
    wanted = source._replace(tree=assign(SCENE, source.tree, change, remembered)).scene()
    own = read_yaml(text, str(file))
    assert isinstance(own, MappingNode)
    for tree in _ways(
        own, path, edit_for(SCENE, source.tree, change._replace(value=made[-1])), rework
    ):
        with suppress(YAMLError, KeyError):
            for candidate in rewritten(text, own, tree):
                with suppress(SceneError):
                    if load_text(candidate, file).scene() == wanted:
                        return candidate
    raise SceneError(f"cannot find where to write {path}", "change it in the YAML")


def _ways(
    own: MappingNode, path: str, plain: Edit, rework: Callable[[Node], Node]
) -> Iterator[Node]:
    value = plain.value
    steps = steps_of(path, _CONTROL)
    # Writing into an inherited list would cut the scene off from its parent's.
    inherited = own.get("extends") and not own.get(steps[0]) and steps[0] in ("layers", "outputs")
    if not (inherited and steps[1:]):
        # In place: first from the file's own items, so that they keep their comments.
        for edit in (plain._replace(rework=rework), plain):
            with suppress(SceneError, IndexError):
                yield SCENE.assign(own, steps, edit, "")
    changes = CHANGES.mapping_of(own.get("set") or MappingNode({}, _CONTROL), "set")
    yield own.put("set", changes.put(path, value))
    inner = [name for name in changes.entries if f"{name}.".startswith(f"{path}.")]
    yield own.put("set", changes.without(*inner).put(path, value))
