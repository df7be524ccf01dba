"""The value type that reads any layer, whether its mark is built in or is a plugin's."""

from collections.abc import Iterator, Mapping

from render.base.errors import SceneError, quoted
from render.plugins import registry
from render.schema.nodes import Node, normalise
from render.schema.scalars import Choice
from render.schema.sections import OneOf
from render.schema.version1 import MARK_KEYS
from render.style.layers.layer import Layer
from render.style.marks import MARKS


class _AllMarks(Mapping[str, type[Layer]]):
    """The built-in marks, and then those of plugins. Asking for any other name may load plugins."""

    def __getitem__(self, name: str) -> type[Layer]:
        if name in MARKS:
            return MARKS[name]
        if definition := registry.find("mark", name):
            from render.style.plugin_marks.layer import layer_class

            return layer_class(definition)
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter([*MARKS, *registry.defined("mark")])

    def __len__(self) -> int:
        return len(list(iter(self)))


ALL_MARKS = _AllMarks()


class _MarkChoice(Choice):
    """The name of a mark. The error for an unknown one says how to load a plugin."""

    def read(self, node: Node, where: str) -> str:
        text = self.text_of(node, where)
        if normalise(text) not in self.words:
            fix = registry.fix_for_unknown(normalise(text), list(self.words))
            raise SceneError(f"unknown mark {quoted(text)} in {where}", fix, node.place)
        return normalise(text)


class LayerType(OneOf[Layer]):
    """The value type of a layer, whose mark may be built in or a plugin's."""

    def __init__(self) -> None:
        super().__init__("mark", ALL_MARKS, MARK_KEYS)
        self.tags = _MarkChoice("mark", ALL_MARKS)
