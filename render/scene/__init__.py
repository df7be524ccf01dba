"""A whole scene: its keys, how it is loaded and printed, its timeline and its sweep."""
