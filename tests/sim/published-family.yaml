# Published results that the further pieces, boards, games and b-files must reproduce.
# Source: the On-Line Encyclopedia of Integer Sequences (oeis.org, CC BY-SA 4.0); `by` credits
# each entry's authors. `simulation` is written as in a scene.
#
#   bfile    the settings of the b-file output; without it, the default b-file
#   begins   its first terms
#   terms    how many it has
#   last     its last term

# Boards.

# Rules that look at the route.

# Colourings, and b-files with a term.
