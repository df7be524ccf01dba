"""Turns fields into colours, widths and opacities.

A *field* gives a number at each sample, such as its distance from the centre (`fields`). A *scale*
maps a formula of fields to a number t from 0 to 1, and then t to a colour, a width or an opacity. A
*channel* is a setting that holds either a scale or a constant (`channels`). `palettes` and
`palette_files` supply the colours, and `stops` reads a channel along the moves of a route.
"""
