"""Turns scenes and the command's options into a plan of jobs, without writing anything.

`planner.py` is the entry point. It uses `outputs.py` to apply options such as --format and --size,
`variants.py` to choose and name a sweep's variants, `search.py` to score them, and `collisions.py`
to make sure that no file would be wrongly replaced.
"""
