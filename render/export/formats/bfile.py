"""The `bfile` format: a sequence in the form that the OEIS accepts.

`of` chooses a series of squares, `term` gives a whole number for each, and `sum` adds those up. The
file holds no recipe, and the user's own files often end in .txt too, so this format looks at a
file's contents before it agrees to replace it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import accumulate, chain
from pathlib import Path

from render.base import limits
from render.base.errors import SceneError, quoted, suggestion
from render.base.lattices import snap_to_exact
from render.base.lazy import Array, np
from render.base.progress import listener
from render.export.files.ownership import read_head
from render.export.output import ExportContext, Output
from render.export.sequences import Batch, SquareSeries
from render.formulas.arrays import evaluate
from render.formulas.formula_type import FormulaType
from render.formulas.terms import Formula
from render.schema.containers import Nullable
from render.schema.nodes import normalise
from render.schema.scalars import Flag, Integer, Name
from render.schema.sections import optional_setting, setting
from render.sim.run import Simulation
from render.style.scales.fields import FIELDS, TIMELESS_FIELDS

# A b-file that we wrote begins with a line of two integers, or is empty.
_BFILE_START = rb"-?\d+ -?\d+\n|\Z"


class BFile(Output):
    """A sequence of whole numbers as an OEIS b-file, NAME.txt, with n and a(n) on each line."""

    chunking = None
    reads_rows = True
    ending = "txt"

    of: str | None = setting(
        Nullable(Name(), "auto"),
        None,
        "The squares that give the terms. route is every step in the order of play, and the name "
        "of a faction or walker gives only its steps. squares is the board in the order of its "
        "labels, up to the first square that could still be taken. unvisited is the unused squares "
        "below the highest one used, and in a game it stops at that same square. auto is the route "
        "of a walk, the first faction of a game, or the squares of a colouring.",
    )
    offset: int | None = setting(
        Nullable(Integer(-limits.LABEL.most, limits.LABEL, usual=(0, 1)), "auto"),
        None,
        "The index n of the first term. auto is 0 for a colouring, and otherwise 1.",
    )
    term: Formula | None = optional_setting(
        Nullable(FormulaType(TIMELESS_FIELDS), "auto"),
        None,
        "A field, or a formula of fields, that gives each square's term as a whole number. auto is "
        "value for a colouring, and otherwise label.",
    )
    sum: bool = optional_setting(Flag(), False, "Writes the running totals of the terms.")

    @property
    def formulas(self) -> list[Formula]:
        return [self.term] if self.term else []

    def check_simulation(self, simulation: Simulation) -> None:
        player_names = [normalise(player.name) for player in simulation.players if player.name]
        known = [*simulation.sequences, *player_names]
        if self.of and normalise(self.of) not in known:
            cause = f"there is no sequence called {quoted(self.of)} {simulation.in_this_game}"
            raise self.error("of", cause, suggestion(self.of, known))
        if self.term is None:
            return
        if "data" in self.term.names and simulation.data is None:
            cause = "this formula reads data, and none is given"
            raise self.error("term", cause, "add it at the top level, like data: values.csv")
        for name in sorted(self.term.needed_names):
            if not FIELDS[name].has_meaning_in(simulation):
                raise self._meaningless(name, simulation)

    def conflict_at(self, path: Path, is_named: bool) -> str:
        would_replace_unasked = not is_named and os.path.isfile(path)
        if would_replace_unasked and not re.match(_BFILE_START, read_head(path, 100)):
            return f"the b-file would replace {path}, which render did not write"
        return super().conflict_at(path, is_named)

    def write(self, context: ExportContext, path: Path) -> None:
        offset = context.run.simulation.default_offset if self.offset is None else self.offset
        # These are Python's integers, so a total is exact however large it grows.
        terms: Iterator[int] = chain.from_iterable(self._term_batches(context))
        if self.sum:
            terms = accumulate(terms)
        with path.open("w", encoding="ascii", newline="\n") as file:
            file.writelines(f"{n} {term}\n" for n, term in enumerate(terms, offset))

    def _term_batches(self, context: ExportContext) -> Iterator[list[int]]:
        """Yield the terms of the chosen sequence, a batch at a time."""
        simulation = context.run.simulation
        formula = (self.term or Formula.named(simulation.default_term)).seeded(context.seed)
        series = SquareSeries(context.run, formula, self.place("of"))
        count = 0
        for batch in series.batches(normalise(self.of or simulation.default_sequence)):
            yield self._terms(formula, batch, simulation).tolist()
            count += len(batch.labels)
            context.progress(batch.progress, 1)
        if not count:
            listener().warn("the b-file is empty, since its sequence has no terms so far")

    def _terms(self, formula: Formula, batch: Batch, simulation: Simulation) -> Array:
        """Return the term of each square in a batch. Raise an error unless all are whole."""
        if formula.term == "label":
            return batch.labels
        results = evaluate(formula, batch.fields.__getitem__, self.place("term"), is_exact=True)
        # Rounding is forgiven, so that euclidean^2 is whole.
        results = snap_to_exact(np.broadcast_to(results, len(batch.labels)))
        is_wrong = results != np.rint(results)
        if not is_wrong.any():
            return results.astype(np.int64)
        index = int(is_wrong.argmax())
        if np.isnan(results[index]):
            raise self._lacking(formula, batch, index, simulation)
        cause = (
            f"a term must be a whole number, and {quoted(formula.text)} is "
            f"{float(results[index])} on square {batch.labels[index]}"
        )
        raise self.error("term", cause, f"round it, as in floor({formula.text})")

    def _lacking(
        self, formula: Formula, batch: Batch, index: int, simulation: Simulation
    ) -> SceneError:
        """Return the error for the square at `index`, which lacks a field that the term reads."""
        lacking = [name for name, values in batch.fields.items() if np.isnan(values[index])]
        name = min(lacking, key=lambda name: (name not in formula.needed_names, name))
        if not FIELDS[name].has_meaning_in(simulation):
            return self._meaningless(name, simulation)
        cause = f"the term reads {name}, and square {batch.labels[index]} has none"
        if FIELDS[name].needs_occupant:
            fix = f"read it only on visited squares, as in if(visited, {name}, 0)"
        else:
            fix = f"give that square its {name}, or leave it out with if"
        return self.error("term", cause, fix)

    def _meaningless(self, name: str, simulation: Simulation) -> SceneError:
        """Return the error for a field that no square of this simulation has."""
        cause = f"the term reads {name}, which has no meaning {simulation.in_this_game}"
        return self.error("term", cause, f"use a field such as {simulation.default_term}")
