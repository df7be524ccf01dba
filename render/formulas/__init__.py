"""One small language for fields and rules. A formula is data: it is never executed as Python.

`operations` declares the functions and operators. `formula_type` is the value type of any setting
with a formula. `parser` checks a formula's text against the names that its value type knows, and
builds the tree of `terms`. There are two evaluators, which must agree: `arrays` works on many
squares at once with numpy, and `programs` on one square at a time inside a kernel. `integers` and
`noise` hold the number theory and the random functions, which a program reaches through
`linked_operations`.

`plugin_calls` calls users' own fields and functions for both evaluators, and `exact_compiler` turns
those functions into machine code.
"""
