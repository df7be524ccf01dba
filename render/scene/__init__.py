"""The scene: its settings, and how it is loaded, changed, checked and printed.

`loader` reads a file into a `Source`, which is the scene as it was typed. `changes` and `parts`
apply `set`, `--set` and sweeps to that. Reading a source, with the help of
`shared_layers`, gives a frozen `Scene`, whose settings are
declared in `scene`, `page`, `panel`, `layout`, `animation`, `sound` and `sweep`. `timeline` and
`shot` then turn it into the shots that the engine draws. `lint` finds the warnings, and `dump`
writes a scene back as YAML.
"""
