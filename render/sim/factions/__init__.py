"""The game of rival factions."""
