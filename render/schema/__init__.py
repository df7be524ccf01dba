"""How settings are declared, and how YAML becomes their values. It knows no particular setting.

A scene exists in three forms. As *typed*, it is a tree of `nodes`, in which every scalar is still
text and knows its place in the file. As *read*, it is a tree of frozen `Section` objects and Python
values. As *written*, it is plain data that JSON can hold.

`yaml_reader` makes the first form, after `text_cleanup`. A `ValueType` converts one setting between
the three, and the common value types are in `scalars`, `lengths`, `containers`, `colours` and
`assets`. `sections` declares groups of settings, `paths` finds and changes a value by its dotted
path, `json_schema` shortens the schema that they describe, and `version1` records what old scenes
rely on.
"""
