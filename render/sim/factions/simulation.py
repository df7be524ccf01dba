"""The game of factions, as a kind of simulation."""

from __future__ import annotations

from render.sim.factions.settings import FactionSettings
from render.sim.run import Run


class Factions(FactionSettings):
    """Factions take turns to place a piece on the lowest empty square that no enemy attacks."""

    def run(self) -> Run:
        # The result is imported late, so that checking a scene does not wait for the kernels.
        from render.sim.factions.result import FactionsRun

        return FactionsRun(self)
