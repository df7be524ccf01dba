"""Writes files safely, so that a crash, a full disk or Ctrl-C never damages what was there before.

`atomic.py` writes each file under a temporary name and then moves it into place. `temporary.py`
makes the hidden folders for that, and removes those that killed renders left behind. `ownership.py`
recognises the files that this program wrote, so that it does not delete the user's.
`scratch.py` opens nameless files for work that is too large for memory. `paths.py` follows links,
and refuses a path that is too long.
"""
