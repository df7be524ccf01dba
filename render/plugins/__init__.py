"""Users' own fields, functions and marks: what is defined, where it came from, and its faults.

`definitions` has the record of one field, function or mark, and `registry` finds those by name.
`importing` runs a plugin's file or package, `inspection` looks through the code that a function can
reach, and `faults` points an error at the plugin's own line.

Nothing here knows how a definition is used. That is in `formulas/plugin_calls.py` and in
`style/plugin_marks/`. The decorators that users call are in `render/decorators.py`.
"""
