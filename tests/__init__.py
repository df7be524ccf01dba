"""The tests, in one folder for each package of `render`.

`e2e` tests the whole command, `support` holds shared helpers, and `frozen` holds work made by
earlier releases. Files may be added to `frozen`, but never changed.
"""
