"""Caches that carry work from one frame of a film to the next."""
