"""The parts that marks are built from.

`layer` defines the interface that every mark implements. `data_layer` adds base classes for the
marks that draw on squares, and `page_layer` one for the marks that are fixed to the page.
`visibility` and `effects` have the settings for timing, glow and grain, and `costs` estimates
memory. `lines`, `outlines` and `callouts` hold the geometry that marks draw with,
`targets` the places that they point at, and `legend_entries` what a legend shows of a layer.
"""
