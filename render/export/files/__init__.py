"""Safe writing of output files."""
