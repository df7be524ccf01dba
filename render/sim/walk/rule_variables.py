"""What `allow` and `rank` can ask about a square that a walker might move to."""

# In the order in which the kernel's `describe` fills them in.
RULE_NAMES = {
    "label": "The square's number.",
    "x": "Its column in the CSV, and so axial on hex.",
    "y": "Likewise.",
    "step": "The row of the CSV that it would get. A lone walker's first move has step 1.",
    "here": "The label that the walker stands on.",
    "dx": "The move: its x, less the walker's.",
    "dy": "Likewise.",
    "last_dx": "This walker's previous move, or 0 before its first.",
    "last_dy": "Likewise.",
    "manhattan": "Its distance from (0, 0) along the grid.",
    "euclidean": "Its straight distance. Equal distances are exactly equal.",
    "chebyshev": "Its distance along the longest axis.",
    "times": "Its visits so far.",
    "seen": "How many squares one leap from it have been visited, the walker's own included.",
    "exits": "How many squares one leap from it are free, whatever allow says.",
    "random": "Uniform from 0 to 1, and fixed for each square by the scene's seed.",
    "data": "Its value in the scene's data. In a rule that names this, one with none is not open.",
}
