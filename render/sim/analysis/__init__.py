"""What can be worked out from a finished run."""
