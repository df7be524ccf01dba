"""The game of rival factions, which take turns to place pieces where no rival attacks.

`simulation` has the settings and the result, and `rules` the same game in plain numbers. `play`
plays it, with either of two kernels: `bitmap_kernel` plays any game, and `run_length_kernel` is far
faster on a regular one. `turns` is what they have in common, and `regularity` chooses between them.
Each has a `driver`, which gives it memory and compresses the finished cells. `forecasts` predicts a
game's time and size. `saved_games` saves it as a `game_file` in the `game_folder`.
"""
