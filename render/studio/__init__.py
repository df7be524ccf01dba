"""The studio: a local page that edits a scene's YAML, and shows what the painter makes of it."""
