"""Executors, which decide where jobs run.

`local.py` runs them in this process, and has the base class of the other two. `pool.py` runs them
in worker processes on this machine. `cluster.py` runs them on a Dask cluster, which
`connection.py` connects to and checks. Every executor makes the same files.
"""
