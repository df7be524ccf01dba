"""Measures render against its baselines and targets, and prints a Markdown table.

Each function in `JOBS` prints a few rows. Give their names as arguments to run only those. Both
sides of a row are measured in the same run, since only their ratio carries over to another machine.
"""

import os
import sys
import tempfile
from pathlib import Path

from colourings import colouring
from films import efforts, encoder, films
from large_games import armies, game_pieces, hundred_trillion, trillion
from motion_blur import motion_blur
from plugins import plugins
from portraits import portrait
from presses import grainy_pdf
from processes import (
    LAST_RELEASE,
    command,
    first_release,
    release_folder,
    render,
    seconds_to_stop,
    task,
)
from releases import everyday_jobs, last_release, speed_ups
from repeats import repeats
from table import faster, row, scene, under, within
from walks import walk_pieces
from web import deep_zoom, web_page

FACTIONS = {"kind": "factions", "board": {"size": 1001}}
LOOKS = [
    "ink",
    "ribbons",
    "neon",
    "woodcut",
    "embroidery",
    "islands",
    "primes",
    "contours",
    "melt",
    "silk",
]
WIDTHS, PHASES = [0.1, 0.2, 0.3, 0.4], [0, 0.15, 0.3, 0.45, 0.6, 0.75]


def sizes(ours, theirs):
    """Return words on two files' sizes, and whether ours is no larger."""
    ratio = Path(ours).stat().st_size / Path(theirs).stat().st_size
    return f", {ratio:.2f}× the bytes", ratio <= 1


def gif():
    """The wavy GIF, against matplotlib."""
    ours, theirs = (
        render("wavy", "-o", "ours.gif", runs=3),
        task("matplotlib_film", "theirs.gif", 600, 25, runs=3),
    )
    faster("wavy GIF", ours, "matplotlib", theirs, 5, *sizes("ours.gif", "theirs.gif"))


def million():
    """A still of a million moves, against version 0.1."""
    walk = scene("million.json", simulation={"choose": "manhattan", "limit": 10**6})
    ours, theirs = render(walk, runs=5), first_release(walk, runs=3)
    faster("a still of a million moves", ours, "0.1", theirs, 3)
    within("the same", ours, "0.1", theirs, 0.5, "megabytes")


def png():
    """A large PNG, against cairo's own writer."""
    ours = render("wavy", "--size", 10_000, "-o", "ours.png", runs=3)
    theirs = task("cairo_png", "theirs.png", 10_000, whole=True, runs=3)
    faster("10,000² PNG", ours, "cairo, write_to_png", theirs, 3, *sizes("ours.png", "theirs.png"))


def factions():
    """Playing red and black, against plain Python and a compiled loop over a grid."""
    job, game = "red and black, 10,001²", {**FACTIONS, "board": {"size": 10_001}}
    ours = task("our_simulation", game, FACTIONS, runs=5)
    python = task("python_factions", 1001).scaled((10_001 / 1001) ** 2)
    faster(job, ours, "plain Python, scaled from 1,001²", python, 2000)
    faster(job, ours, "compiled grid loop", task("grid_factions", 10_001, runs=3), 8)


def walk():
    """Playing a long walk, against plain Python."""
    game, python = {"choose": "manhattan"}, task("python_walk", runs=3)
    ours = task("our_simulation", game, {**game, "limit": 99_000}, runs=5)
    faster("Manhattan walk, 1,092,367 squares", ours, "plain Python", python, 20)
    cold = task("our_simulation", game, None, runs=3)
    faster("the same, with loading numba", cold, "plain Python", python, None)


def rules():
    """Playing walks with rules, and what having rules costs a walk with none."""
    plain = task("plain_ruled_walk")
    faster(
        "`rank: max(seen, 4)`, 513,316 moves", task("ruled_walk", runs=3), "plain Python", plain, 20
    )
    for job, settings in (("knight", {}), ("Manhattan walk", {"choose": "manhattan"})):
        walk = scene("plain.json", simulation=settings, outputs="json")
        ours, theirs = render(walk, runs=9), first_release(walk, runs=9)
        within(f"the {job}, as JSON", ours, "0.1", theirs, 1)
    king = {"piece": "king", "rank": ["divisors(label)", "-label"]}
    under(
        "A336092, as CSV and PNG",
        render(scene("king.json", simulation=king, outputs=["csv", "png"])),
        500,
    )


def huge():
    """The memory that the largest boards take."""
    for size, name, megabytes in ((31_623, "10⁹", 2000), (100_001, "10¹⁰", 1000)):
        game = scene("huge.json", simulation={**FACTIONS, "board": {"size": size}})
        under(
            f"{name} squares to a 4096² PNG",
            render(game, "--size", 4096, "-o", "huge.png"),
            megabytes,
        )


def poster():
    """The memory that the largest stills take."""
    for ending in ("png", "tiff"):
        under(
            f"40,000² {ending.upper()}",
            render("wavy", "--size", 40_000, "-o", f"big.{ending}"),
            1000,
        )


def looks():
    """The presets with curves, regions, glow and grain, against a plain poster."""
    poster = first_release("poster", "--format", "png", "-o", "old/", runs=5)
    for name in LOOKS:
        ours = render(name, "--format", "png", "-o", "new/", runs=3)
        within(f"`{name}`, A2 PNG", ours, "0.1's `poster`", poster, 5)
    lit = render("neon", "--set", "canvas.grain=0.3", "--size", 20_000, "-o", "lit.png")
    under("20,000² PNG with glow and grain", lit, 1000)
    cost = render("red-black", "--set", "layers=[regions]", "-o", "regions.svg")
    megabytes = Path("regions.svg").stat().st_size / 1e6
    row(
        "regions of 499², SVG",
        cost,
        "",
        "",
        f"a file of {megabytes:.2f} MB",
        "under 3 MB",
        megabytes < 3,
    )


def page():
    """Twelve panels, against twelve scenes. Each side is one process, so both start only once."""
    pieces = [[1, 2], [1, 3], [1, 4], [1, 5], [1, 6], [2, 3], [2, 5], [2, 7], [3, 4], [3, 5]]
    pieces += [[4, 5], [5, 6]]
    layout = {"columns": 4, "gap": 0, "margin": 0}
    together = scene("together.json", panels={"simulation.piece": pieces}, layout=layout)
    ours = render(together, "--size", "4000x3000", "--jobs", 1, runs=3)
    each = [scene(f"alone{n}.json", simulation={"piece": piece}) for n, piece in enumerate(pieces)]
    theirs = render(*each, "--size", 1000, "--jobs", 1, runs=3)
    within("twelve panels of 1000²", ours, "the twelve alone", theirs, 1.2)


def shots():
    """The memory of a film of many shots, against its largest shot alone."""

    def shot(number):
        simulation = {"choose": "manhattan", "limit": 100_000 + number}
        # Long enough to fill the encoder's look-ahead, which takes the same memory in any film.
        return {"simulation": simulation, "duration": 3}

    whole = scene("whole.json", shots=list(map(shot, range(20))), outputs="mp4")
    largest = scene("largest.json", shots=[shot(19)], outputs="mp4")
    job = "twenty shots, each of 100,000 moves"
    within(job, render(whole), "the largest alone", render(largest), 1.2, "megabytes")


def zoom():
    """A frame of a large board, against the same view of a small one."""
    # These two views have the same number of pyramid tiles under each pixel.
    near, far = task("zoom_frame", 1251, 1251), task("zoom_frame", 10_001, 10_001)
    within("a frame of all 10,001² squares", far, "one of all 1,251²", near, 2)
    close, small = task("zoom_frame", 10_001, 9), task("zoom_frame", 99, 9)
    within("a frame of 9² of those squares", close, "one of 9² of 99²", small, 2)


def startup():
    """How long the command takes to start."""
    yaml = command(sys.executable, "-c", "import yaml", runs=21)
    within("`--help`", render("--help", runs=21), "`import yaml`", yaml, 3)
    within("`--check`", render("wavy", "--check", runs=21), "`import yaml`", yaml, 3)


def memory():
    """The memory of a long film, against a short one."""
    short, long = (
        render("wavy", "--set", f"animation.duration={s}", "-o", "film.mp4") for s in (6, 60)
    )
    within("60 s MP4", long, "6 s MP4", short, 1.1, "megabytes")


def _sweep(count, size):
    phases = {"layers.path.color.wave.phase": {"from": 0, "to": 1, "steps": count}}
    return scene("many.json", extends="wavy", sweep=phases, sheet=True, outputs=[{"size": size}])


def batch():
    """Sweeps, against matplotlib, and on two cores against one."""
    sweep = {"layers.path.width": WIDTHS, "layers.path.color.wave.phase": PHASES}
    name = scene("sweep.json", extends="wavy", sweep=sweep, sheet=True, outputs=[{"size": 1080}])
    two, one = (render(name, "--jobs", jobs, runs=3) for jobs in (2, 1))
    theirs = task("matplotlib_sweep", ".", WIDTHS, PHASES, runs=3)
    faster("24 variants at 1080² and a sheet", two, "matplotlib", theirs, 4)
    faster("the same, 2 jobs", two, "1 job", one, 1.7)
    two, one = (render(_sweep(300, 1080), "--jobs", jobs) for jobs in (2, 1))
    faster("300 variants at 1080² and a sheet, 2 jobs", two, "1 job", one, 1.7)
    few, many = (render(_sweep(count, 200)) for count in (100, 1000))
    within("1,000 variants", many, "100 variants", few, 1.2, "megabytes")
    within("1,000 variants", many, "100 variants", few, 11)


def studio():
    """How quickly the studio responds, in a real browser."""
    # The two take turns, since the machine's speed drifts by more than they differ.
    release = str(release_folder(LAST_RELEASE))
    turns = [(task("slider_move"), task("slider_move", release)) for _ in range(5)]
    ours, theirs = map(min, zip(*turns, strict=True))
    within("slider to picture at 900 px", ours, "0.2", theirs, 1)
    for job, until in (("a heavy scene, until its progress shows", "shown"), ("Stop", "idle")):
        seconds = task("studio_waits", until, runs=3).seconds
        row(job, f"{seconds:.2f} s", "", "", "", "under 1 s", seconds < 1)


def scaling():
    """Ten times the work should take about ten times as long."""

    def walk_of(moves):
        return (
            scene(f"{moves}.json", simulation={"choose": "manhattan", "limit": moves}),
            "--size",
            2000,
        )

    def game_of(size):
        return (
            scene(f"{size}.json", simulation={**FACTIONS, "board": {"size": size}}),
            "--size",
            2000,
        )

    def film_of(seconds):
        return "wavy", "--set", f"animation.duration={seconds}", "--format", "mp4"

    def poster_of(side):
        return "wavy", "--size", side, "--format", "png"

    for unit, arguments, small, large in (
        ("moves", walk_of, 100_000, 1_000_000),
        ("squares across", game_of, 10_001, 31_623),
        ("pixels across", poster_of, 6325, 20_000),
        ("seconds of film", film_of, 3, 30),
    ):
        base = task("warm_render", arguments(small), arguments(small))
        cost = task("warm_render", arguments(small), arguments(large))
        within(f"{large:,} {unit}", cost, f"{small:,}", base, 11)


def estimates():
    """The memory check's estimates, against the peaks that are really reached."""

    def walk_of(moves, **path):
        return {"simulation": {"choose": "manhattan", "limit": moves}, "layers": [path]}

    def game_of(size, mark):
        return {
            "simulation": {**FACTIONS, "board": {"size": size}},
            "layers": [mark],
            "canvas": {"margin": 0},
        }

    for job, settings, size, ending in (
        ("10⁶ moves", walk_of(10**6), 500, "png"),
        ("10⁶ moves in one colour", walk_of(10**6, color="red"), 500, "png"),
        ("200,000 moves, width along", walk_of(200_000, width={"at": "along"}), 500, "png"),
        ("500,000 moves, curved", walk_of(500_000, curve=1, color="red"), 500, "png"),
        ("regions on 1,501²", game_of(1501, "regions"), 4320, "png"),
        ("links on 501²", game_of(501, "links"), 4320, "png"),
        ("grain", {"canvas": {"grain": 0.3}}, 6000, "pdf"),
        ("300,000 moves", walk_of(300_000), 4320, "svg"),
        ("300,000 moves", walk_of(300_000), 4320, "pdf"),
        ("dots on 1,501²", game_of(1501, "dots"), 4320, "png"),
        ("dots on 501²", game_of(501, "dots"), 4320, "pdf"),
        ("labels on 497²", game_of(497, "labels"), 12_000, "svg"),
        ("labels on 201²", game_of(201, "labels"), 4320, "pdf"),
    ):
        cost = task(
            "estimate",
            [scene("estimate.json", **settings), "--size", size, "-o", f"e.{ending}"],
            whole=True,
        )
        ratio = cost.result / cost.megabytes
        figure = f"{ratio:.2f}× the peak"
        named = f"{cost.result:.0f} MB"
        row(
            f"{job}, {ending.upper()}",
            cost,
            "the memory check's estimate",
            named,
            figure,
            "0.5 to 2×",
            0.5 <= ratio <= 2,
        )


def interrupts():
    """How quickly Ctrl-C stops a heavy render."""
    walk = scene("stop.json", simulation={"choose": "manhattan", "limit": 10**6})
    for ending in ("png", "pdf", "mp4"):
        arguments = (walk, "--size", 500, "-o", f"stop.{ending}")
        longest = max(seconds_to_stop(after, *arguments) for after in (1, 2.5, 4, 5.5))
        row(
            f"Ctrl-C in 10⁶ moves, {ending.upper()}",
            f"{longest:.2f} s at worst",
            "",
            "",
            "",
            "under 1 s",
            longest < 1,
        )


JOBS = [
    everyday_jobs,
    last_release,
    speed_ups,
    films,
    efforts,
    encoder,
    gif,
    million,
    png,
    factions,
    colouring,
    repeats,
    grainy_pdf,
    walk,
    rules,
    walk_pieces,
    plugins,
    huge,
    trillion,
    hundred_trillion,
    armies,
    game_pieces,
    poster,
    portrait,
    looks,
    page,
    shots,
    motion_blur,
    zoom,
    web_page,
    deep_zoom,
    startup,
    memory,
    batch,
    studio,
    scaling,
    estimates,
    interrupts,
]

if __name__ == "__main__":
    known = {job.__name__: job for job in JOBS}
    if unknown := set(sys.argv[1:]) - known.keys():
        raise SystemExit(f"no job called {', '.join(unknown)}; there are: {', '.join(known)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["RENDER_GAMES"] = "none"  # A second run must not load what the first one played.
        print("| job | render | baseline | its cost | result | target | |\n" + "|---" * 7 + "|")
        for name in sys.argv[1:] or known:
            known[name]()
