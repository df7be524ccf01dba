"""What sits beside a sweep's files."""
