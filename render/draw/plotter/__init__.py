"""Pictures as the lines that a pen plotter draws.

`plot.pens_for` runs the steps. `backend` turns every shape into lines and removes the hidden ones,
with `stroke_font` and its `letters` for text, and `skeletons` for mathematics. `items` holds those
lines, and `wide_lines` fills or outlines the ones that are wider than the nib. `routing` merges the
lines and orders them to keep the pen's travel short. `pen_count` refuses too many colours.
"""
