"""What the marks are built from."""
