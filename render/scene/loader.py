"""From a file, a preset or a recipe to a Source: extends, then set, then --set."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from render.base import limits
from render.base.errors import SceneError, SourceLocation, near_miss, printable, quoted, reason
from render.export.formats import FORMATS, format_of
from render.export.recipe import read_recipe
from render.scene.changes import Changed, apply, may_orphan, refuse_origin, top_key, without_orphans
from render.scene.parts import changes_in
from render.scene.presets import presets
from render.scene.scene import SCENE, Scene
from render.scene.sweep import SWEEP, changes_of
from render.schema import version1
from render.schema.files import announce, beside, read_file
from render.schema.nodes import MappingNode, Node, normal, to_node, word_of
from render.schema.paths import Change
from render.schema.scalars import String
from render.schema.text_cleanup import decode
from render.schema.yaml_reader import read_value, read_yaml

SCENE_ENDINGS = (".yaml", ".yml", ".json")


class Source(NamedTuple):
    """A scene as typed, before it is checked. A recipe also tells its output and its version."""

    tree: Node
    name: str
    files: tuple[Path, ...]
    made_as: int | None = None
    made_by: str = ""
    in_defaults: tuple[Change, ...] = ()
    # The changes that were made from outside the file.
    overrides: tuple[Change, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return self.files[0]

    def changed(self, changes: Iterable[Change]) -> Source:
        """From outside the file, and so after each panel's and shot's own changes."""
        changes = tuple(changes)
        has_parts = SCENE.has_parts(self.tree) or any(top_key(c) in SCENE.parts for c in changes)
        if not (changes and has_parts):
            return self._with(changes)
        tree = self.tree
        for change in changes:
            refuse_origin(change)
            tree = SCENE.changed(tree, change)
        changed = self._replace(tree=tree, in_defaults=(), overrides=self.overrides + changes)
        return changed.without_orphans_of(self)

    def _with(self, changes: tuple[Change, ...]) -> Source:
        if not changes and not self.in_defaults:
            return self
        tree, in_defaults = apply(Changed(self.tree, self.in_defaults), changes)
        changed = self._replace(
            tree=tree, in_defaults=in_defaults, overrides=self.overrides + changes
        )
        return changed.without_orphans_of(self) if may_orphan(tree, changes) else changed

    def without_orphans_of(self, earlier: Source) -> Source:
        tree, warnings = without_orphans(earlier.tree, self.tree)
        return self._replace(tree=tree, warnings=(*self.warnings, *warnings))

    def scene(self) -> Scene:
        try:
            return SCENE.read(self.tree, "")
        except SceneError:
            # A sweep may supply what the scene is not valid without.
            sweep = SCENE.mapping_of(self.tree, "").get("sweep")
            if sweep is None:
                raise
            return SCENE.read(self.changed(changes_of(SWEEP.read(sweep, "sweep"), 0)).tree, "")


def change_from(text: str) -> Change:
    """One --set PATH=VALUE."""
    path, equals, value = text.partition("=")
    place = SourceLocation(f"--set {path if equals else text}")
    if not equals or not value.strip():
        raise SceneError("there is no value", "write it like --set layers.path.width=0.2", place)
    return Change(path, read_value(value, place.source), place)


def find(name: str, place: SourceLocation | None = None) -> Path:
    """The file that a name means: as typed, or with .yaml left off, or a preset.

    Version 1's presets come before the user's own files, as they always have. No later one does,
    or a new release would change what an old command draws.
    """
    typed = beside(place, name) if place else Path(os.path.expanduser(name))
    preset = presets().get(normal(name))
    completed = [Path(f"{typed}{ending}") for ending in SCENE_ENDINGS[:2]]
    if preset and place:  # ink.yaml may extend the preset ink
        completed = [path for path in completed if path.resolve() != Path(place.source).resolve()]
    first = preset if normal(name) in version1.PRESETS else None
    for path in (typed, first, *completed, preset):
        if path and _can_be_a_scene(path):
            return path
    try:
        near = [p.name for p in typed.parent.iterdir() if p.suffix.lower() in SCENE_ENDINGS]
    except OSError:
        near = []
    fix = (
        near_miss(typed.name, near or presets())
        or near_miss(typed.stem, presets())
        or "check the path, or see the presets with --list presets"
    )
    raise SceneError(f"there is no scene file or preset called {quoted(name)}", fix, place)


def _can_be_a_scene(path: Path) -> bool:
    if not os.path.isdir(path):
        return os.path.exists(path)
    own_format = format_of(path)
    return bool(own_format and own_format.is_folder)


def load_named(
    name: str, place: SourceLocation | None = None, chain: tuple[Path, ...] = ()
) -> Source:
    path = find(name, place)
    source = load_file(path, chain)
    if path != presets().get(normal(name)):
        return source
    folder = Path(place.source).parent if place else Path()
    for own in (folder / f"{name}{ending}" for ending in SCENE_ENDINGS[:2]):
        if own.is_file() and own.resolve() not in (path.resolve(), *chain):
            warning = (
                f"{name} is a preset, and that is what is used: for your own, write {own.name}"
            )
            return source._replace(warnings=(*source.warnings, warning))
    return source


def load_file(path: Path, chain: tuple[Path, ...] = ()) -> Source:
    announce(path)
    own_format = format_of(path)
    try:
        if own_format and own_format.chunking:
            return _from_recipe(path, own_format.recipe_file(path))
        text = decode(read_file(path, limits.FILE_BYTES))
    except OSError as error:
        fix = "check the path and its permissions"
        raise SceneError(
            f"cannot read it: {reason(error)}", fix, SourceLocation(str(path))
        ) from None
    return load_text(text, path, chain)


def load_text(text: str, path: Path, chain: tuple[Path, ...] = ()) -> Source:
    """`path` names the scene, and is where the files that it mentions are looked for."""
    limits.FILE_BYTES.enforce(
        len(text), "check that this is the right file", SourceLocation(str(path))
    )
    return load_tree(read_yaml(text, str(path)), path, chain)


def load_tree(tree: Node | None, path: Path, chain: tuple[Path, ...] = ()) -> Source:
    place = SourceLocation(str(path))
    if tree is None or (isinstance(tree, MappingNode) and not tree.entries):
        raise SceneError("the scene is empty", 'the smallest scene is "simulation: walk"', place)
    if not isinstance(tree, MappingNode):
        raise SCENE.mismatch(tree, "", 'write "key: value" lines, such as "simulation: walk"')
    # Keys that start with x- only hold anchors.
    own = tree.without("extends", "set", *(k for k in tree.entries if k.startswith("x-")))
    source = Source(own, path.stem.strip(". ") or "scene", (path,))
    base = None
    if (parent := tree.get("extends")) and word_of(parent) != "none":
        base = _parent(parent, path, chain)
        source = source._replace(
            tree=SCENE.merge(base.tree, own),
            files=(path, *base.files),
            in_defaults=tuple(c for c in base.in_defaults if top_key(c) not in own.entries),
            warnings=base.warnings,
        )
    source = source._with(tuple(changes_in(tree)))
    if base:
        source = source.without_orphans_of(base)
    return source._replace(overrides=())


def _parent(node: Node, child: Path, chain: tuple[Path, ...]) -> Source:
    name = String().read(node, "extends")
    path = find(name, node.place)
    chain = (*chain, child.resolve())
    if path.resolve() in chain:
        circle = " → ".join(file.name for file in (*chain[chain.index(path.resolve()) :], path))
        raise SceneError(f"extends goes in a circle: {circle}", "remove this line", node.place)
    limits.EXTENDS.enforce(len(chain) + 1, "merge some of them", node.place)
    return load_named(name, node.place, chain)


def _from_recipe(path: Path, file: Path) -> Source:
    import json

    place = SourceLocation(str(path))
    chunkings = dict.fromkeys(f.chunking for f in FORMATS.values() if f.chunking)
    try:
        recipe = json.loads(read_recipe(file, chunkings))
        tree = to_node(dict(recipe["scene"]), place)
        made_as = int(recipe["output"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise SceneError(
            "the recipe in this file is damaged", "use its scene file", place
        ) from None
    tree = SCENE.mapping_of(tree, "").without("extends", "set")  # a recipe names no other file
    return Source(tree, path.stem, (path,), made_as, printable(str(recipe.get("version"))))
