from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from render.base import limits
from render.base.errors import quoted, suggestion
from render.base.lazy import Array, np
from render.export.files.ownership import head_of
from render.export.output import ExportContext, Output
from render.schema.containers import Nullable
from render.schema.nodes import normal
from render.schema.scalars import Integer, Name
from render.schema.sections import setting
from render.sim.run import Run, Simulation

_LINES_AT_ONCE = 100_000
_OWN_START = rb"-?\d+ -?\d+\n|\Z"
_WHOLES = ("route", "unvisited")


class BFile(Output):
    """NAME.txt: a sequence of labels as the OEIS takes it, with n and a(n) on each line."""

    chunking = None
    reads_rows = True
    ending = "txt"

    of: str | None = setting(
        Nullable(Name(), "auto"),
        None,
        "route, a faction's or walker's name, or unvisited: those below the highest label used. "
        "auto is the route of a walk, or the first faction.",
    )
    offset: int = setting(
        Integer(-limits.LABEL.most, limits.LABEL, usual=(0, 1)), 1, "The first n."
    )

    def check_for(self, simulation: Simulation) -> None:
        known = [*_WHOLES, *(normal(own.name) for own in simulation.players if own.name)]
        if self.of and normal(self.of) not in known:
            cause = f"there is no sequence called {quoted(self.of)}"
            raise self.error("of", cause, suggestion(self.of, known))

    def obstacle(self, path: Path, is_named: bool) -> str:
        is_in_the_way = not is_named and os.path.isfile(path)
        if is_in_the_way and not re.match(_OWN_START, head_of(path, 100)):
            return f"the b-file would replace {path}, which render did not write"
        return super().obstacle(path, is_named)

    def _terms(self, run: Run) -> Iterator[Array]:
        labels, _, players = run.table
        names = [normal(player.name) for player in run.simulation.players]
        of = normal(self.of or run.simulation.default_sequence)
        if of in names:
            labels = labels[players == names.index(of)]
        elif of == "unvisited":
            yield from _unvisited(run, self)
            return
        for start in range(0, len(labels), _LINES_AT_ONCE):
            yield labels[start : start + _LINES_AT_ONCE]

    def write(self, context: ExportContext, path: Path) -> None:
        n = self.offset
        with path.open("w", encoding="ascii", newline="\n") as file:
            for terms in self._terms(context.run):
                file.writelines(f"{k} {term}\n" for k, term in enumerate(terms.tolist(), n))
                n += len(terms)
                context.progress(min(n - self.offset, context.run.steps), context.run.steps + 1)


def _unvisited(run: Run, output: Output) -> Iterator[Array]:
    first = run.simulation.board.first
    used = np.unique(run.table.labels) - first
    end = int(used[-1])
    limits.UNVISITED.enforce(end, "lower simulation.limit", output.place("of"))
    for start in range(0, end, _LINES_AT_ONCE):
        indices = np.arange(start, min(end, start + _LINES_AT_ONCE))
        indices = indices[used[np.searchsorted(used, indices)] != indices]
        yield indices[run.region.contains(run.region.numbering.cells(indices))] + first
