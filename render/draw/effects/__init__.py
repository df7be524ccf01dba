"""Effects on the pixels drawn so far."""
