"""Measures the largest games, and views of saved ones, against the last release.

The unit T is the time that the release takes for the facts of red and black on 10^10 squares.
"""

import random
from functools import cache
from pathlib import Path

from processes import CHECKOUT, LAST_RELEASE, release_folder, render, render_from, task
from table import row, scene, under, within

RED_AND_BLACK = ["black", "red"]
GIRAFFES = [{"piece": piece} for piece in ("giraffe", "dromedary", "camel")]
LEAPERS = "wazir ferz dabbaba knight alfil dromedary camel zebra giraffe antelope"
TRILLION = 1_000_001
# Each span is the widest that reads its level of the pyramid, and so the slowest.
SPANS = (40, 3500, 28_000, 57_000, 115_000, 230_000, 460_000, TRILLION)


def game(factions, window, **settings):
    """Write the scene of a game, and return its name."""
    simulation = {"kind": "factions", "factions": factions, "window": window}
    return scene("game.json", simulation=simulation, **settings)


@cache
def unit():
    """Measure T."""
    release = release_folder(LAST_RELEASE)
    render_from(release, game(RED_AND_BLACK, 1001), "-o", "t.json")  # which compiles its kernel
    return render_from(release, game(RED_AND_BLACK, 100_001), "-o", "t.json")


def slowest_view(job, factions, folder):
    """Print a row for the slowest of some views of a saved game, in and out of its busiest part."""
    costs = {}
    for span in SPANS:
        for center in ([0, 0], [140_000, 140_000]):
            name = game(factions, TRILLION, camera={"center": center, "span": span})
            costs[span, center[0]] = render(name, "--games", folder, "--size", 1080, "-o", "v.png")
    span, _ = slowest = max(costs, key=costs.get)
    within(f"{job}: the slowest 1080² view, {span:,} across", costs[slowest], "T", unit(), 0.3)


def trillion():
    """Two games of 10^12 squares, and then views of them."""
    render(game(GIRAFFES, 40_001), "--size", 1080, "-o", "v.png")  # so that nothing is compiled
    job = "red and black, 10¹²"
    cost = render(game(RED_AND_BLACK, TRILLION), "--games", "knights", "-o", "facts.json")
    within(job, cost, "T", unit(), 2)
    under("the same", cost, 500)
    megabytes = sum(path.stat().st_size for path in Path("knights").iterdir()) / 1e6
    row("the same", cost, "", "", f"a file of {megabytes:.0f} MB", "under 50 MB", megabytes < 50)
    slowest_view(job, RED_AND_BLACK, "knights")

    job = "giraffe, dromedary and camel, 10¹²"
    cost = render(game(GIRAFFES, TRILLION), "--games", "giraffes", "--size", 4096, "-o", "v.png")
    within(f"{job}, to a 4096² PNG", cost, "T", unit(), 15)
    under("the same", cost, 2000)
    slowest_view(job, GIRAFFES, "giraffes")


def hundred_trillion():
    """The largest game."""
    cost = render(game(RED_AND_BLACK, 10_000_001), "--games", "largest", "-o", "facts.json")
    within("red and black, 10¹⁴", cost, "T", unit(), 30)
    under("the same", cost, 2000)


def armies():
    """Random armies on 4 × 10^8 squares. A quick game is noisy to time, so it gets three turns."""
    folders = (CHECKOUT, release_folder(LAST_RELEASE))
    for seed in range(30):
        chance = random.Random(seed)
        pieces = chance.choices(LEAPERS.split(), k=chance.choice([2, 2, 3, 3, 4]))
        name = game([{"piece": piece} for piece in pieces], 20_001)
        turns = []
        while len(turns) < 3 and sum(ours.seconds for ours, _ in turns) < 4:
            options = (["--games", f"armies-{seed}-{len(turns)}"], [])
            pairs = zip(folders, options, strict=True)
            turns.append([render_from(it, name, *more, "-o", "facts.json") for it, more in pairs])
        ours, theirs = map(min, zip(*turns, strict=True))
        within(", ".join(pieces), ours, "0.2", theirs, 1.1)


def game_pieces():
    """Games with one-way moves and with cycles, against red and black knights."""

    def played(piece):
        simulation = {"kind": "factions", "factions": [{"piece": piece}] * 2, "window": 10_001}
        return task("our_simulation", simulation, {**simulation, "window": 30_001}, runs=3)

    knights = played("knight")
    for job, piece in (
        ("pawns", {"moves": [[1, 1], [-1, 1]]}),
        ("knight then zebra", {"cycle": ["knight", "zebra"]}),
        ("knight, zebra, then giraffe", {"cycle": ["knight", "zebra", "giraffe"]}),
    ):
        within(f"two armies of {job}, 10,001²", played(piece), "knights", knights, 2)
