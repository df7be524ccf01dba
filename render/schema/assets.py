"""Assets: the files, other than scenes, that a scene names.

An asset is read once, when the scene is, and is known from then on by its SHA-256. Declaring a key
with an `AssetType` is all that it takes to be watched, guarded, kept from being overwritten, named
in recipes and sent to a cluster.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from render.base.errors import RenderError, SceneError, SourceLocation, quoted, reason
from render.base.limits import Limit
from render.schema.files import beside, read_file
from render.schema.nodes import MappingNode, Node, Plain, spelled
from render.schema.value_type import ValueType


class Asset:
    def __init__(self, path: Path, data: bytes, limit: Limit) -> None:
        import hashlib

        self.path = path
        self.name = path.name
        self.sha256 = hashlib.sha256(data).hexdigest()
        self.size = len(data)
        self.limit = limit
        self._data: bytes | None = data

    @staticmethod
    def read(path: Path, limit: Limit) -> Asset:
        return _read_version(path, limit, path.stat().st_mtime_ns)

    @property
    def data(self) -> bytes:
        if self._data is None:
            self._data = self._read_again()
        return self._data

    def _read_again(self) -> bytes:
        try:
            found = Asset.read(self.path, self.limit)
        except OSError:
            found = None
        if found != self:
            raise RenderError(f"{self.path} changed during the render", "render again")
        return found.data

    def supply(self, data: bytes) -> None:
        """Hand over its bytes, on a machine that does not have the file."""
        self._data = data

    def __getstate__(self) -> dict[str, Any]:
        """A scene is pickled for every task, so the bytes stay behind."""
        return {**vars(self), "_data": None}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Asset) and self.sha256 == other.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)

    def __repr__(self) -> str:
        return f"Asset({self.name!r})"


@lru_cache(maxsize=8)
def _read_version(path: Path, limit: Limit, changed: int) -> Asset:
    return Asset(path, read_file(path, limit), limit)


class AssetType(ValueType[Asset]):
    """A path relative to the scene; or, in a recipe, a name and a hash."""

    what: ClassVar[str]
    endings: ClassVar[str]
    limit: ClassVar[Limit]

    def accepts(self, data: bytes) -> bool:
        raise NotImplementedError

    def read(self, node: Node, where: str) -> Asset:
        if isinstance(node, MappingNode):
            return self._find(node, where)
        return self._load(beside(node.place, self.text_of(node, where)), node.place)

    def write(self, value: Asset) -> Plain:
        return str(value.path)

    def _load(self, path: Path, place: SourceLocation) -> Asset:
        try:
            asset = Asset.read(path, self.limit)
        except OSError as error:
            cause = f"cannot read the {self.what} {path}: {reason(error)}"
            fix = f"give the path of a {self.endings} file, relative to the scene"
            raise SceneError(cause, fix, place) from None
        if not self.accepts(asset.data):
            raise SceneError(
                f"{path.name} is not a {self.what}", f"use a {self.endings} file", place
            )
        return asset

    def _find(self, node: MappingNode, where: str) -> Asset:
        """Look beside the file that holds the recipe, and then in the current folder."""
        name = spelled(node.get("name") or node)
        sha256 = spelled(node.get("sha256") or node)
        for place in (node.place, SourceLocation("")):
            path = beside(place, Path(name).name)
            try:
                asset = self._load(path, place)
            except SceneError:
                continue
            if asset.sha256 == sha256:
                return asset
        cause = f"this was made with the {self.what} {quoted(name)} (SHA-256 {sha256[:12]}...)"
        fix = f"put that file beside it, or add --set {where}=PATH"
        raise SceneError(cause, fix, node.place)


def _found(value_type: ValueType[Any], value: Any) -> Iterator[tuple[tuple[str | int, ...], Asset]]:
    """Each asset inside a value, with the keys and indices that lead to it."""
    for child in value_type.children(value):
        if isinstance(child.value, Asset):
            yield (child.step,), child.value
        elif not child.is_leaf:
            for steps, asset in _found(child.value_type, child.value):
                yield (child.step, *steps), asset


def assets_in(value_type: ValueType[Any], value: Any) -> list[Asset]:
    return [asset for _, asset in _found(value_type, value)]


def name_by_hash(value_type: ValueType[Any], value: Any, plain: Plain) -> None:
    """In `plain`, which is `value` as written, replace this machine's paths by names and hashes."""
    for (*outer_steps, last_step), asset in _found(value_type, value):
        holder = plain
        for step in outer_steps:
            holder = holder[step]
        if isinstance(holder, str):  # an installed font is known by its family's name
            continue
        holder[last_step] = {"name": asset.name, "sha256": asset.sha256}
