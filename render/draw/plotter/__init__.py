"""A picture as the lines that a pen plotter draws: gathered, uncovered, merged and ordered."""
