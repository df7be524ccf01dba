"""Walks, and routes that were computed elsewhere."""
