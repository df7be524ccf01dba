"""The user's own tables of numbers."""
