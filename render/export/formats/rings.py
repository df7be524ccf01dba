"""The `rings` format: a table of a game's counts, ring by ring."""

from __future__ import annotations

from pathlib import Path

from render.export.formats.data import escape_formula
from render.export.output import ExportContext, Output
from render.sim.run import Feature, Run, Simulation


class Rings(Output):
    """A table, NAME.rings.csv, with a row for each complete ring of a game: its number, each
    faction's pieces, its empty squares, and how often the owner changes along it."""

    chunking = None
    ending = "rings.csv"

    def check_simulation(self, simulation: Simulation) -> None:
        if not simulation.offers(Feature.FACTIONS):
            cause = "the rings table counts the pieces of factions, and this simulation has none"
            raise self.error("format", cause, "use format: csv, which lists every step")
        board = simulation.board
        if board.where or not board.has_rings:
            why = "board.where leaves squares out" if board.has_rings else "this board has none"
            cause = f"the rings table needs a board of whole rings, and {why}"
            raise self.error("format", cause, "use format: csv, which lists every piece")

    def write(self, context: ExportContext, path: Path) -> None:
        import csv

        from render.sim.storage.rings import ring_rows

        run = context.run
        assert run.territory is not None
        names = [escape_formula(player.name) for player in run.simulation.players]
        ring_count = _complete_rings(run)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["ring", *names, "empty", "changes"])
            written = 0
            for rows in ring_rows(run.territory, ring_count, context.threads):
                writer.writerows(rows.tolist())
                written += len(rows)
                context.progress(written, ring_count)


def _complete_rings(run: Run) -> int:
    """Return the number of rings whose squares are all in the run's region, and all final."""
    from bisect import bisect_left

    region = run.region
    numbering = region.numbering

    def is_incomplete(ring: int) -> bool:
        return not all(region.holds(ring * x, ring * y) for x, y in numbering.corners)

    final = region.end if run.first_open is None else run.first_open
    return bisect_left(range(numbering.ring_of(final)), True, key=is_incomplete)
