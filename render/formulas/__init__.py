"""One small language for fields and rules. A formula is data: it is never executed as Python.

`parsing` checks a formula against the names that its caller knows. `arrays` works it out for many
squares at once, and `programs` for one square at a time, inside a kernel.
"""
