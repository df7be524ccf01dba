"""From scenes and options to jobs."""
