"""The game of rival factions, which take turns to place pieces where no rival attacks.

`settings`, `simulation` and `result` are the game as the rest of the program sees it, and `rules`
is the same game in plain numbers. `play` plays it, with one of three kernels. `bitmap_kernel` plays
any game on rings, `run_length_kernel` is far faster on a regular one, and `regularity` chooses
between those two. `grid_kernel` plays on any other board, and in any `search_orders`. `turns` is
what the kernels have in common. Each has a `driver`, which gives it memory and compresses the
finished cells. `forecasts` predicts a game's time and size. `saved_games` saves it as a `game_file`
in the `game_folder`.
"""
