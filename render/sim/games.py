"""The kinds of simulation, by the names that a scene gives as `simulation.kind`."""

from render.base.lazy import LazyTable
from render.schema.sections import OneOf
from render.schema.version1 import SIMULATION_KEYS
from render.sim.run import Simulation

_CLASSES = {
    "walk": "walk.simulation.Walk",
    "factions": "factions.simulation.Factions",
    "route": "walk.imported_route.ImportedRoute",
    "colouring": "colouring.simulation.Colouring",
}
SIMULATIONS: LazyTable[type[Simulation]] = LazyTable("render.sim", _CLASSES)
# The value type of the setting `simulation`.
SIMULATION = OneOf("kind", SIMULATIONS, SIMULATION_KEYS, {"coloring": "colouring"})
