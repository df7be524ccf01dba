"""Grids of cells, drawn without seams or moiré at any zoom.

`pyramid` stores how much of each area every channel covers, as a mipmap. `sampler` filters those
fractions down to pixels, and `colours` turns them into colours in linear light. Under a lens,
`lens_levels` chooses the levels to read, and `lens_sampler` filters them with `lens_kernel`.
"""
