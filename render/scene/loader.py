"""Loads a scene from a file, a preset or an output's recipe.

The result is a `Source`: the file's tree, merged with what it `extends`, and with its `set`
applied. Changes from outside, such as `--set`, come after that.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from render.base import limits
from render.base.errors import (
    SceneError,
    SourceLocation,
    near_miss,
    os_error_reason,
    printable,
    quoted,
)
from render.base.named_tuple import NamedTuple
from render.export.formats import FORMATS, format_of
from render.export.recipe import read_recipe
from render.scene.changes import (
    Changed,
    apply,
    may_orphan,
    refuse_origin,
    top_setting,
    without_orphans,
)
from render.scene.parts import changes_in
from render.scene.presets import preset_file, presets
from render.scene.scene import SCENE, Scene
from render.scene.sweep import SWEEP, SWEEP_KEYS, changes_of
from render.schema import version1
from render.schema.assets import announce, read_file, resolve_path
from render.schema.nodes import MappingNode, Node, normalise, to_node, word_of
from render.schema.paths import Change
from render.schema.scalars import String
from render.schema.text_cleanup import decode
from render.schema.yaml_reader import read_value, read_yaml

# Only these endings may be left off a scene's name, since a .json is often a file of facts.
YAML_ENDINGS = (".yaml", ".yml")
SCENE_ENDINGS = (*YAML_ENDINGS, ".json")


class Source(NamedTuple):
    """A scene as it was typed, before it is checked."""

    tree: Node
    # What its outputs are called.
    name: str
    # Its own file, and then each that it extends.
    files: tuple[Path, ...]
    # For a recipe: the index of the output that held it, and the version that wrote it.
    made_as: int | None = None
    made_by: str = ""
    # See `Changed`.
    in_defaults: tuple[Change, ...] = ()
    # The changes that were made from outside the file.
    overrides: tuple[Change, ...] = ()
    warnings: tuple[str, ...] = ()
    # For the recipe of a document of variants: the contents of each page's own recipe.
    pages: tuple[dict[str, Any], ...] = ()

    @property
    def path(self) -> Path:
        """The file that it was loaded from."""
        return self.files[0]

    def page(self, number: int) -> Source:
        """Return the source of one of `pages`, counting from 1, with the changes from outside."""
        return _recipe_source(self.pages[number - 1], self.path).changed(self.overrides)

    def changed(self, changes: Iterable[Change]) -> Source:
        """Return the source with changes from outside the file, such as those of `--set`.

        They are made after each panel's and shot's own changes, and so win over those.
        """
        changes = tuple(changes)
        has_parts = SCENE.has_parts(self.tree) or any(
            top_setting(c) in SCENE.parts for c in changes
        )
        if not (changes and has_parts):
            return self._with(changes)
        tree = self.tree
        for change in changes:
            refuse_origin(change)
            tree = SCENE.changed(tree, change)
        changed = self._replace(tree=tree, in_defaults=(), overrides=self.overrides + changes)
        return changed.without_orphans_of(self)

    def _with(self, changes: tuple[Change, ...]) -> Source:
        """Make changes to the tree as it stands, without expanding its panels or shots."""
        if not changes and not self.in_defaults:
            return self
        tree, in_defaults = apply(Changed(self.tree, self.in_defaults), changes)
        changed = self._replace(
            tree=tree, in_defaults=in_defaults, overrides=self.overrides + changes
        )
        return changed.without_orphans_of(self) if may_orphan(tree, changes) else changed

    def without_orphans_of(self, earlier: Source) -> Source:
        """Drop the tracks whose values `earlier` had and this lacks, with a warning for each."""
        tree, warnings = without_orphans(earlier.tree, self.tree)
        return self._replace(tree=tree, warnings=(*self.warnings, *warnings))

    def scene(self) -> Scene:
        """Check the source, and return the scene that it describes."""
        try:
            return SCENE.read(self.tree, "")
        except SceneError:
            # A sweep may supply what the scene is not valid without.
            sweep = SCENE.mapping_of(self.tree, "").get("sweep")
            if sweep is None:
                raise
            return SCENE.read(self.changed(changes_of(SWEEP.read(sweep, "sweep"), 0)).tree, "")


def change_from(text: str) -> Change:
    """Read the argument of one `--set PATH=VALUE`."""
    path, equals, value = text.partition("=")
    place = SourceLocation(f"--set {path if equals else text}")
    if not equals or not value.strip():
        raise SceneError("there is no value", "write it like --set layers.path.width=0.2", place)
    return Change(path, read_value(value, place.source), place)


def find(name: str, place: SourceLocation | None = None) -> Path:
    """Return the file that a name means: the path as typed, the path with .yaml, or a preset.

    `place` is where the name was typed, if that was in a file. Version 1's presets come before the
    user's own files, as they always have. No later preset does, or a new release would change what
    an old command draws.
    """
    typed = resolve_path(place, name) if place else Path(os.path.expanduser(name))
    preset = preset_file(normalise(name))
    completed = [Path(f"{typed}{ending}") for ending in YAML_ENDINGS]
    if preset and place:  # ink.yaml may extend the preset ink
        completed = [path for path in completed if path.resolve() != Path(place.source).resolve()]
    first = preset if normalise(name) in version1.PRESETS else None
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
    """Return whether a path is a file, or a folder of frames, which holds a recipe."""
    if not os.path.isdir(path):
        return os.path.exists(path)
    output_format = format_of(path)
    return bool(output_format and output_format.is_folder)


def load_named(
    name: str, place: SourceLocation | None = None, chain: tuple[Path, ...] = ()
) -> Source:
    """Load what a name means, and warn if a preset hides a file of the user's.

    `chain` holds the files that are being loaded and extend this one.
    """
    path = find(name, place)
    source = load_file(path, chain)
    if path != preset_file(normalise(name)):
        return source
    folder = Path(place.source).parent if place else Path()
    for users_file in (folder / f"{name}{ending}" for ending in YAML_ENDINGS):
        if users_file.is_file() and users_file.resolve() not in (path.resolve(), *chain):
            fix = f"for your own, write {users_file.name}"
            warning = f"{name} is a preset, and that is what is used: {fix}"
            return source._replace(warnings=(*source.warnings, warning))
    return source


def load_file(path: Path, chain: tuple[Path, ...] = ()) -> Source:
    """Load a scene file, or the recipe inside an output."""
    announce(path)
    output_format = format_of(path)
    if path.suffix == ".game" and re.fullmatch("[0-9a-f]{20}", path.stem):
        fix = f"render a scene with the same rules, and add --games {path.parent}"
        raise SceneError("this is a saved game, not a scene", fix, SourceLocation(str(path)))
    try:
        if output_format and output_format.chunking:
            return _from_recipe(path, output_format.recipe_file(path))
        text = decode(read_file(path, limits.FILE_BYTES))
    except OSError as error:
        fix = "check the path and its permissions"
        raise SceneError(
            f"cannot read it: {os_error_reason(error)}", fix, SourceLocation(str(path))
        ) from None
    try:
        return load_text(text, path, chain)
    except SceneError:
        if path.suffix.lower() != ".py":
            raise
        fix = f"to use it as a plugin, name a scene and add --plugin {path}"
        raise SceneError("this is Python, not a scene", fix, SourceLocation(str(path))) from None


def load_text(text: str, path: Path, chain: tuple[Path, ...] = ()) -> Source:
    """Load a scene from YAML. `path` names it, and the files that it names are beside that."""
    limits.FILE_BYTES.enforce(
        len(text), "check that this is the right file", SourceLocation(str(path))
    )
    return load_tree(read_yaml(text, str(path)), path, chain)


def load_tree(tree: Node | None, path: Path, chain: tuple[Path, ...] = ()) -> Source:
    """Load a scene from its nodes: merge it over what it `extends`, and then apply its `set`."""
    place = SourceLocation(str(path))
    if tree is None or (isinstance(tree, MappingNode) and not tree.entries):
        raise SceneError("the scene is empty", 'the smallest scene is "simulation: walk"', place)
    if not isinstance(tree, MappingNode):
        raise SCENE.mismatch(tree, "", 'write "key: value" lines, such as "simulation: walk"')
    # Keys that start with x- only hold anchors.
    settings = tree.without("extends", "set", *(k for k in tree.entries if k.startswith("x-")))
    source = Source(settings, path.stem.strip(". ") or "scene", (path,))
    base = None
    if (parent := tree.get("extends")) and word_of(parent) != "none":
        base = _parent(parent, path, chain)
        source = source._replace(
            tree=SCENE.merge(base.tree, settings),
            files=(path, *base.files),
            in_defaults=tuple(
                c for c in base.in_defaults if top_setting(c) not in settings.entries
            ),
            warnings=base.warnings,
        )
    source = source._with(tuple(changes_in(tree)))
    if base:
        source = source.without_orphans_of(base)
    return source._replace(overrides=())


def _parent(node: Node, child: Path, chain: tuple[Path, ...]) -> Source:
    """Load the scene that `child` extends, and refuse a circle."""
    name = String().read(node, "extends")
    path = find(name, node.place)
    chain = (*chain, child.resolve())
    if path.resolve() in chain:
        circle = " → ".join(file.name for file in (*chain[chain.index(path.resolve()) :], path))
        raise SceneError(f"extends goes in a circle: {circle}", "remove this line", node.place)
    limits.EXTENDS.enforce(len(chain) + 1, "merge some of them", node.place)
    return load_named(name, node.place, chain)


def _from_recipe(path: Path, file: Path) -> Source:
    """Load the scene inside an output. `file` is the output, or one file of its folder."""
    import json

    from render.export.page_recipes import page_recipes

    chunkings = dict.fromkeys(f.chunking for f in FORMATS.values() if f.chunking)
    with _reading_recipe(path):
        recipe = dict(json.loads(read_recipe(file, chunkings)))
        pages = tuple(page_recipes(recipe))
    return _recipe_source(recipe, path)._replace(pages=pages)


def _recipe_source(recipe: dict[str, Any], path: Path) -> Source:
    """Return the scene in the contents of a recipe, which came from the output at `path`."""
    from render.scene.plugin_use import check_recipe_entries

    with _reading_recipe(path) as place:
        tree = to_node(dict(recipe["scene"]), place)
        made_as = int(recipe["output"])
        warnings = check_recipe_entries(recipe.get("plugins", []), place)
    # No true recipe has these. They could name files, and --print would pass a sweep on unread.
    tree = SCENE.mapping_of(tree, "").without("extends", "set", *SWEEP_KEYS)
    version = printable(str(recipe.get("version")))
    return Source(tree, path.stem, (path,), made_as, version, warnings=warnings)


@contextmanager
def _reading_recipe(path: Path) -> Iterator[SourceLocation]:
    """Yield the place of an output's recipe, and report contents of the wrong shape as damage."""
    place = SourceLocation(str(path), in_recipe=True)
    try:
        yield place
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise SceneError(
            "the recipe in this file is damaged", "use its scene file", place
        ) from None
