"""What a menu offers in one scene: only choices that can be made there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from render.base.errors import SceneError
from render.scene.panel import LAYER, Panel
from render.schema.nodes import Scalar
from render.sim.run import Feature
from render.studio.trees import NOWHERE
from render.style.layers.layer import Layer, bind
from render.style.scales.fields import FIELDS, positional_fields

# For keys that take any formula.
_EXAMPLES = {
    "where": ["prime(label)", "label % 2", "euclidean < 20", "random < 0.5", "x > y"],
    "allow": ["1", "not prime(label)", "label % 5", "random < 0.9"],
    "rank": ["exits", "seen", "-seen", "max(seen, 4)", "divisors(label)", "random"],
    "font": ["sans", "serif"],
}


def marks(names: Iterable[str], panels: Sequence[Panel], beside: Sequence[Layer]) -> list[str]:
    """Those that all the panels can draw, among those other layers."""
    return [name for name in names if all(_suits(name, panel, beside) for panel in panels)]


def _suits(mark: str, panel: Panel, beside: Sequence[Layer]) -> bool:
    try:
        layer = _plain_layer(mark)
        if layer:
            bind(layer, panel.simulation, panel.seed).check_references(beside)
    except SceneError:
        return False
    return layer is not None


@cache
def _plain_layer(mark: str) -> Layer | None:
    """None for one that needs a file, and so is made by dropping that on the page."""
    try:
        layer: Layer = LAYER.read(Scalar(mark, NOWHERE), "")
    except SceneError:
        return None
    return layer


def words(key: str, listed: Iterable[str], panels: Sequence[Panel], mark: str) -> list[str]:
    """`listed` are those that the key's kind knows. `mark` is its layer's, if it is in one."""
    if key == "by":
        listed = [*(positional_fields() if mark == "fill" else FIELDS), "noise(x / 16, y / 16)"]
    unfit: list[str] = []
    for panel in panels:
        simulation = panel.simulation
        has_moves = simulation.offers(Feature.MOVES)
        unfit += [name for name, field in FIELDS.items() if not field.has_meaning_in(simulation)]
        if not has_moves:
            unfit.append("follow")
        if panel.data is None:
            unfit.append("data")
        if not has_moves and (key, mark) == ("of", "path"):
            unfit.append("moves")
        if key == "piece" and (mark or not has_moves):
            unfit.append("anywhere")
    return [word for word in (*_EXAMPLES.get(key, ()), *listed) if word not in unfit]
