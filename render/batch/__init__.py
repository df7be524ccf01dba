"""Many files from one command: what to make, where, and on which workers."""
