"""Every edit that the page can make of a scene, and what must hold after each."""

import re
from collections import Counter
from functools import lru_cache

import yaml

from render.scene.scene import SCENE
from render.schema.nodes import to_node
from render.schema.paths import Change, locate
from render.studio.controls.form import controls
from render.studio.controls.timeline import timeline
from render.studio.edit.keyframes import resolved_tracks
from render.studio.edit.looks import looks_for
from render.studio.edit.operations import apply_edits
from render.studio.edit.page_shapes import SHAPES
from render.studio.edit.revision import load_scene_text
from render.studio.trees import NOWHERE

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def loader(path):
    """A function that loads a text as the scene at `path`, and remembers the last few."""
    return lru_cache(maxsize=4)(lambda text: load_scene_text(text, path))


def flattened(described):
    """A tree of controls as a list, with each control before its children."""
    return [c for control in described for c in (control, *flattened(control.get("children", [])))]


def pressed(control):
    """The edits that a control's menu options and buttons make."""
    changes = []
    if control["type"] == "list":
        count = len(control["children"])
        changes += [{"add": option} for option in control["options"]]
        changes += [{"remove": row} for row in range(count) if count > control["fewest"]]
        has_rows = any("heading" in child for child in control["children"])
        changes += [{"duplicate": row} for row in range(count) if has_rows]
        changes += [{"move": [row, row + 1]} for row in range(count - 1)]
    elif control["type"] == "group":
        if "unset" in control and "switch" not in control:
            changes.append({"value": control["firstValue"] if control["isUnset"] else None})
    elif control["type"] == "flag":
        changes.append({"value": not control["value"]})
    elif control.get("options"):
        options = dict.fromkeys(
            [*control["options"], *control.get("swatches", ()), control.get("unset")]
        )
        changes += [{"value": option} for option in options if option and option != control["text"]]
    if "switch" in control:
        changes.append({"value": control["switch"]["value"]})
    if control.get("canKey"):
        changes.append({"key": 0.5})
    return [{"path": control["at"], **change} for change in changes]


def on_the_timeline(scene):
    """The edits that the timeline can make to captions, keyframes and shots."""
    rows = timeline(scene)
    if rows is None:
        return []
    edits = [{"path": "animation.captions", "caption": [0.25, "Words, and # more"]}]
    for caption in rows["captions"]:
        path = caption["path"]
        edits.append({"path": path, "caption": [caption["time"], None]})
        edits.append({"path": path, "move caption": [caption["index"], 1.05]})
    for track in rows["tracks"]:
        last = len(track["keys"]) - 1
        changes = [{"unkey": 0}, {"move key": [last, 0.35]}, {"ease": [last, "out"]}]
        edits += [{"path": track["path"], **change} for change in changes]
    return edits + [
        {"path": f"shots.{row}.duration", "value": 0.5} for row in range(len(rows["shots"]))
    ]


def presses(scene, focus=()):
    """Every edit that the page offers, or only those of the shot or panel in `focus`."""
    prefix = "".join(f"{step}." for step in focus)
    described = [c for c in flattened(controls(scene, focus)) if c["at"].startswith(prefix)]
    panel = getattr(scene, focus[0])[focus[1]] if focus else scene
    looks = [{"path": f"{prefix}layers", "look": name} for name in looks_for(panel)]
    looks += [] if focus else [{"path": "outputs", "shape": name} for name in SHAPES]
    return [
        *(edit for control in described for edit in pressed(control)),
        *looks,
        *([] if focus else on_the_timeline(scene)),
    ]


def identity_of(edit, scene, preset):
    """A key that is equal for edits that do the same thing to different presets.

    Such edits make the same change to the same setting, of the same type of layer or output, in
    the same game, with or without a track. An edit that removes or moves a preset's own items or
    keyframes is distinct in every preset.
    """
    if not edit.keys() & {"value", "add", "key", "look", "shape"}:
        return preset, str(edit)
    steps = edit["path"].split(".")
    general_path = []
    for count, step in enumerate(steps, 1):
        item = _located(scene, steps[:count]).value if step.isdigit() else None
        general_path.append(type(item).__name__ if hasattr(item, "settings") else step)
    has_track = any(
        list(map(str, tracked[: len(steps)])) == steps for tracked, _, _ in resolved_tracks(scene)
    )
    change = {name: value for name, value in edit.items() if name != "path"}
    return tuple(general_path), str(change), type(scene.simulation), has_track


def _located(scene, steps):
    return locate(SCENE, scene, ".".join(steps), NOWHERE)


def assert_is_set(source, scene, path, chosen):
    """Check that the setting at `path` holds the value that was chosen for it."""
    steps = path.split(".")
    found, node = _located(scene, steps), to_node(chosen, NOWHERE)
    expected = None if chosen is None else found.value_type.read(node, path)
    if found.value == expected:
        return
    if chosen == {}:  # a section is switched on, and the scene fills in its defaults
        assert type(found.value) is type(expected), (path, found.value)
        return
    # The scene completes some values, such as `auto`. Then --set must change nothing.
    set_again = source.changed([Change(path, node, NOWHERE)]).scene()
    assert found.value == _located(set_again, steps).value, (path, chosen, found.value)


def made(text, edit, load, has_aliases=False):
    """Make an edit, and return the new text, which must load and keep comments and other lines."""
    after = apply_edits(text, [edit], load).text
    load(after)
    comments = [
        Counter(re.findall(r"(?m)(?<!\S)# (?!more).*$", version)) for version in (text, after)
    ]
    assert comments[0] == comments[1], after
    if has_aliases:  # whose lines are elsewhere than their values
        return after
    old, new = (yaml.compose(version.replace("\xa0", " "), LOADER) for version in (text, after))
    lines = text.split("\n")
    free = set(_lines_of_changes(old, new))
    free |= {number for number, line in enumerate(lines) if re.search(r": \*\w|-$", line)}
    kept = Counter(line for number, line in enumerate(lines) if line and number not in free)
    assert not kept - Counter(after.split("\n")), after
    return after


def _plain(node):
    """A YAML node's content, without its position or style."""
    if isinstance(node, yaml.MappingNode):
        return [(key.value, _plain(value)) for key, value in node.value]
    return tuple(map(_plain, node.value)) if isinstance(node, yaml.SequenceNode) else node.value


def _lines(node):
    """The numbers of the lines that a YAML node occupies."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return range(node.start_mark.line, node.end_mark.line + bool(node.end_mark.column))
    last = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return range(node.start_mark.line, _lines(last).stop)


def _lines_of_changes(old, new):
    """Yield the numbers of the old lines that may change in turning `old` into `new`."""
    if _plain(old) == _plain(new):
        return
    if type(old) is not type(new) or isinstance(old, yaml.ScalarNode):
        yield from _lines(old)
    elif isinstance(old, yaml.MappingNode):
        values = {key.value: value for key, value in new.value}
        if old.flow_style and [key.value for key, _ in old.value] != list(values):
            yield from _lines(old)
        for key, value in old.value:
            other = values.get(key.value)
            if type(other) is not type(value) or not other.value:
                yield from range(key.start_mark.line, value.start_mark.line + 1)
            yield from _lines_of_changes(value, other) if other else _lines(value)
    else:
        items = list(map(_plain, new.value))
        before = list(map(_plain, old.value))
        # Of several equal items, any may be the one that went.
        lost = [item for item in before if items.count(item) < before.count(item)]
        changed = [item for item in old.value if _plain(item) in lost]
        has_moved = any(
            _plain(item) in items and items[row : row + 1] != [_plain(item)]
            for row, item in enumerate(old.value)
        )
        if old.flow_style and (has_moved or len(items) != len(old.value)):
            yield from _lines(old)
        elif len(changed) == 1 and len(items) == len(old.value):
            yield from _lines_of_changes(changed[0], new.value[old.value.index(changed[0])])
        else:
            yield from (line for item in changed for line in _lines(item))
