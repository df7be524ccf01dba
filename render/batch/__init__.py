"""Makes all the files that one command asks for, from one scene, several scenes or a sweep.

`plan/` decides which files to write and where, and refuses what it can before any work starts. Its
result is a list of jobs (`jobs.py`). `run_plan.py` hands those to one of the `executors/`, which
calls `run_job.py` in this process, in a pool of processes or on a cluster. For a sweep,
`documents.py` then joins the variants' pages into any PDF that holds them all, and `catalogue/`
writes the manifest, the index page and the contact sheet. `resume.py` finds what need not be
redone.

`--check` only plans, so `plan/` and `jobs.py` import nothing that draws until they need it.
"""
