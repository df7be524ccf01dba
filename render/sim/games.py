"""The kinds of simulation, by the names that a scene gives as `simulation.kind`."""

from render.schema.sections import OneOf
from render.schema.version1 import SIMULATION_KEYS
from render.sim.colouring.simulation import Colouring
from render.sim.factions.simulation import Factions
from render.sim.run import Simulation
from render.sim.walk.imported_route import ImportedRoute
from render.sim.walk.simulation import Walk

SIMULATIONS: dict[str, type[Simulation]] = {
    "walk": Walk,
    "factions": Factions,
    "route": ImportedRoute,
    "colouring": Colouring,
}
# The value type of the setting `simulation`.
SIMULATION = OneOf("kind", SIMULATIONS, SIMULATION_KEYS, {"coloring": "colouring"})
