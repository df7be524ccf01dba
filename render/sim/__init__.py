"""The mathematics: boards, pieces and the two games. Knows nothing of colour or pixels."""

from render.schema.sections import OneOf
from render.schema.version1 import SIMULATION_KEYS
from render.sim.factions import Factions
from render.sim.route import Route
from render.sim.run import Simulation
from render.sim.walk import Walk

SIMULATIONS: dict[str, type[Simulation]] = {"walk": Walk, "factions": Factions, "route": Route}
SIMULATION = OneOf("kind", SIMULATIONS, SIMULATION_KEYS)
