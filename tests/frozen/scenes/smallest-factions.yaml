simulation: factions
