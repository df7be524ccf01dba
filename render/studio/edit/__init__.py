"""Turns an edit from the page into the smallest change to the scene's YAML text.

`operations` is the entry point. Each edit goes through five steps:

1. A `Revision` holds the scene as a tree of nodes, with everything that it inherits.
2. The operation changes that tree, helped by `keyframes`, `starters` and `looks`. Then `references`
   updates the paths and names that pointed at whatever was moved or renamed.
3. `repair` removes whatever the edit has made invalid.
4. `write_back` proposes places in the user's own file where the change could be typed.
5. `yaml_patch` changes only those characters. The new text is read back, and is accepted only if it
   gives exactly the scene that was wanted.
"""
