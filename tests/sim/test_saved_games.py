"""Games are saved, loaded, continued and cut, and none of that changes a result."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import platformdirs
import psutil
import pytest

import render
from render.sim.factions import play as playing
from render.sim.factions import saved_games
from render.sim.factions.driver import Driver
from tests.support.games import (
    assert_same_game,
    game_scene,
    play_in_small_blocks,
    random_sides,
)
from tests.support.helpers import (
    FROZEN,
    files,
    not_on_windows,
    rows,
    run,
    run_process,
    save,
    start,
    wait_until,
)

BOARDS = ["spiral", "diamond", "diagonal", "hex"]
KNIGHTS = [(["knight"], [1]), (["knight"], [0])]


@pytest.fixture
def turns_played(monkeypatch):
    """A list that gains the number of pieces already placed, whenever a kernel is run."""
    calls = []
    play_on = Driver.play_on
    monkeypatch.setattr(
        Driver, "play_on", lambda it, is_big: calls.append(it.placed) or play_on(it, is_big)
    )
    return calls


def knights(window, name="scene.yaml"):
    return save({**game_scene("spiral", KNIGHTS, window=window), "outputs": ["csv"]}, name)


def the_game(folder="games"):
    (path,) = Path(folder).iterdir()
    return path


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_a_game_that_is_continued_and_cut_follows_the_literal_rule(seed, monkeypatch):
    monkeypatch.setenv("RENDER_GAMES", "games")
    monkeypatch.setattr(playing, "_SQUARES_BEFORE_COMPILING", 0)
    chance = random.Random(seed)
    play_in_small_blocks(monkeypatch, lambda: chance.choice([60, 60, 45, 32]))
    sides = random_sides(chance, chance.choice([1, 2, 2, 3]), riders=False)
    for window in (3, 41, 71, 25):
        assert_same_game(BOARDS[seed % 4], sides, window=window)
    assert the_game().suffix == ".game"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_game_that_is_interrupted_goes_on_from_there(seed, monkeypatch, turns_played):
    monkeypatch.setenv("RENDER_GAMES", "games")
    monkeypatch.setattr(playing, "_SQUARES_BEFORE_COMPILING", 0)
    chance = random.Random(seed)
    play_in_small_blocks(monkeypatch, lambda: 60)
    monkeypatch.setattr(playing.BitmapDriver, "steps_between_reports", 7)
    monkeypatch.setattr(playing.RunLengthDriver, "steps_between_reports", 7)
    sides = random_sides(chance, 3, riders=seed < 6)
    ending = {"size": 41} if seed % 2 else {"limit": 150 if seed < 6 else 3000}
    stop_at = 30 if seed < 6 else 300

    def interrupt(*_):
        if turns_played and turns_played[-1] > stop_at:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(playing.TimeForecast, "report", interrupt)
        render.simulate(render.load(game_scene(BOARDS[seed % 4], sides, **ending)))
    turns_played.clear()
    assert_same_game(BOARDS[seed % 4], sides, **ending)
    assert turns_played[0] > stop_at


def test_the_same_rules_are_loaded_whatever_the_names_colours_and_labels(turns_played):
    run(knights(31), "--games", "games")
    saved = the_game().read_bytes()
    turns_played.clear()
    factions = [{"name": "a", "piece": [2, 1], "color": "gold"}, {"name": "b", "avoids": ["a"]}]
    game = {"kind": "factions", "factions": factions, "window": 21, "board": {"first": 5}}
    run(save({"simulation": game}), "--games", "games", "-o", "a.csv")
    assert turns_played == []
    assert the_game().read_bytes() == saved
    run("scene.yaml", "--games", "none", "-o", "b.csv")
    assert rows("a.csv") == rows("b.csv")


def test_a_larger_window_continues_the_game(turns_played):
    run(knights(31), "--games", "games")
    placed = len(rows("output/scene.csv"))
    turns_played.clear()
    run(knights(41), "--games", "games")
    assert turns_played[0] >= placed
    assert (
        "knight, knight on spiral; window 41; " in run("--list", "games", "--games", "games").stdout
    )


@pytest.mark.parametrize(
    "change",
    ["board.kind=diamond", "factions.0.piece=camel", "factions.0.avoids=[]", "limit=99"],
)
def test_other_rules_get_another_file(change):
    run(knights(11), "--games", "games")
    run("scene.yaml", "--games", "games", "--set", f"simulation.{change}")
    assert len(files("games")) == 2


def test_a_window_is_never_continued_after_a_faction_was_stopped_beyond_it(monkeypatch):
    monkeypatch.setenv("RENDER_GAMES", "games")
    monkeypatch.setattr(playing.BitmapDriver, "steps_between_reports", 5)
    sides = [(["knight"], []), (["king"], [0, 1])]
    for window in (9, 31):
        assert_same_game("spiral", sides, window=window)
        header = json.loads(zipfile.ZipFile(the_game()).read("game.json"))
        assert header["position"]["playing"] == [True, False]


@pytest.mark.parametrize(
    ("sides", "limit", "windows"),
    [
        # The faction that was stopped beyond the first window has turns that count in the second.
        ([(["queen"], [0]), (["knight"], [])], 900, (21, 33, 27)),
        # The last piece also fills the first window.
        ([(["king"], [0])], 1, (1, 3)),
    ],
)
def test_a_game_with_a_limit_is_the_same_however_it_was_saved(sides, limit, windows, monkeypatch):
    monkeypatch.setattr(playing.BitmapDriver, "steps_between_reports", 5)
    for window in windows:
        scene = game_scene("spiral", sides, window=window, limit=limit)
        save({**scene, "outputs": ["json", "csv", "rings"]})
        run("scene.yaml", "--games", "games", "-o", "saved/")
        run("scene.yaml", "--games", "none", "-o", "played/")
        for name in files("played"):
            assert Path("saved", name).read_text() == Path("played", name).read_text()


def test_the_list_tells_apart_games_on_different_letterings():
    game = {"kind": "factions", "board": {"where": "data < 0.5"}}
    for letter in "AB":
        scene = {"simulation": game, "data": {"text": letter, "span": 9}, "outputs": ["json"]}
        run(save(scene), "--games", "games")
    listed = run("--list", "games", "--games", "games").stdout
    assert ['data "A"' in listed, 'data "B"' in listed] == [True, True]


def test_a_saved_game_is_not_mistaken_for_a_scene():
    run(knights(5), "--games", "games")
    assert "add --games games" in run(the_game(), status=2).stderr


def test_only_slow_games_go_in_the_cache_and_none_saves_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.delenv("RENDER_GAMES")
    monkeypatch.setattr(saved_games, "_WORTH_SAVING_SECONDS", 1000)
    run(knights(11))
    monkeypatch.setattr(saved_games, "_WORTH_SAVING_SECONDS", -1)
    run("scene.yaml", "--games", "none")
    run("scene.yaml", env={"RENDER_GAMES": "none"})
    assert files() == ["output/scene.csv", "scene.yaml"]
    assert run("--list", "games").stdout == ""
    run("scene.yaml")
    assert the_game("cache/games").name in run("--list", "games").stdout


def test_the_cache_drops_the_least_recently_used_and_a_named_folder_drops_none(
    monkeypatch, tmp_path
):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.delenv("RENDER_GAMES")
    monkeypatch.setattr(saved_games, "_WORTH_SAVING_SECONDS", -1)
    run(knights(11))
    monkeypatch.setattr(saved_games, "CACHE_BYTES", 2.5 * the_game("cache/games").stat().st_size)
    for piece in ("camel", "knight", "zebra"):
        for path in Path("cache/games").iterdir():  # Some file systems have a coarse clock.
            os.utime(path, (0, path.stat().st_mtime - 10))
        for option in ([], ["--games", "games"]):
            run("scene.yaml", "--set", f"simulation.factions.0.piece={piece}", *option)
    listed = run("--list", "games").stdout
    assert ["zebra" in listed, "knight, knight" in listed, "camel" in listed] == [True, True, False]
    assert len(files("games")) == 3


def rewritten(path, change):
    """Change a saved game's header, and give it a correct checksum."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["game.json"])
    change(header)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in {**members, "game.json": json.dumps(header)}.items():
            archive.writestr(name, data)


def flipped(path, position):
    data = bytearray(path.read_bytes())
    data[position] ^= 0x55
    path.write_bytes(data)


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-40]),
    "a byte of the header": lambda path: flipped(path, 100),
    "a byte of a block": lambda path: flipped(path, -200),
    "no position": lambda path: rewritten(path, lambda header: header.pop("position")),
    "other rules": lambda path: rewritten(path, lambda header: header["rules"].update(limit=5)),
    "a wild turn": lambda path: rewritten(path, lambda header: header["position"].update(turn=9)),
    "wild cursors": lambda path: rewritten(
        path, lambda header: header["position"].update(cursors=[10**15, -1])
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_game_is_played_again_with_a_warning(damage):
    run(knights(31), "--games", "games", "-o", "first.csv")
    sound = the_game().read_bytes()
    DAMAGE[damage](the_game())
    done = run("scene.yaml", "--games", "games", "-o", "again.csv")
    assert f"warning: the saved game {the_game()} is damaged" in done.stderr
    assert rows("again.csv") == rows("first.csv")
    assert the_game().read_bytes() == sound


def test_a_wild_cursor_does_not_make_a_game_list_a_huge_board():
    scene = save({"simulation": {"board": "hilbert", "window": 8}, "outputs": ["csv"]})
    run(scene, "--games", "games")
    rewritten(the_game(), lambda header: header["position"].update(cursors=[64, 10**7]))
    larger = run(scene, "--games", "games", "--set", "simulation.window=16")
    assert "is damaged" in larger.stderr


def test_no_changed_byte_gives_another_result(monkeypatch):
    monkeypatch.setenv("RENDER_GAMES", "games")
    scene = render.load(knights(9))
    expected = render.simulate(scene).labels.tolist()
    path = the_game()
    sound = path.read_bytes()
    for position in range(0, len(sound), 3):
        path.write_bytes(sound)
        flipped(path, position)
        assert scene._scene.main_simulation.run().table.labels.tolist() == expected


def test_a_game_from_a_later_release_is_left_alone():
    run(knights(11), "--games", "games")
    rewritten(the_game(), lambda header: header.update(version=2))
    later = the_game().read_bytes()
    assert "needs a newer render" in run(knights(21), "--games", "games").stderr
    assert the_game().read_bytes() == later


@pytest.mark.slow
def test_games_in_the_first_format_still_open(turns_played):
    shutil.copytree(FROZEN / "games-1", "games")
    game = {"kind": "factions", "window": 40_001}
    done = run(save({"simulation": game}), "--games", "games", "--size", 64, "-o", "a.png")
    assert turns_played == []
    assert "warning" not in done.stderr
    larger = save({"simulation": {**game, "window": 41_001}, "outputs": ["rings"]})
    run(larger, "--games", "games", "-o", "continued.rings.csv")
    assert turns_played[0] > 1_500_000_000
    run(larger, "--games", "none", "-o", "straight.rings.csv")
    assert Path("continued.rings.csv").read_text() == Path("straight.rings.csv").read_text()


@pytest.mark.slow
@not_on_windows
def test_a_full_disk_keeps_the_earlier_game_and_the_render_goes_on():
    import resource

    run(knights(11), "--games", "games")
    earlier = the_game().read_bytes()
    done = run_process(
        *(knights(101), "--games", "games", "-o", "a.json"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900)),
    )
    assert "warning: cannot save the game in games" in done.stderr
    assert json.loads(Path("a.json").read_text())["stop"] == "full"
    assert the_game().read_bytes() == earlier


def test_a_folder_that_is_a_file_is_refused():
    assert "needs a folder" in run(knights(9), "--games", "scene.yaml", status=2).stderr


def saved_window():
    listed = run("--list", "games", "--games", "games").stdout
    return int(listed.partition("window ")[2].partition(";")[0] or 0)


def assert_continues_correctly():
    scene = save({"simulation": {"kind": "factions", "window": saved_window() + 200}})
    done = run(scene, "--games", "games", "-o", "continued.json")
    assert "warning" not in done.stderr
    run(scene, "--games", "none", "-o", "straight.json")
    assert Path("continued.json").read_text() == Path("straight.json").read_text()


@not_on_windows
@pytest.mark.slow
def test_ctrl_c_saves_the_game():
    process = start(knights(9_000_001), "--games", "games", "-o", "a.json")
    for line in process.stderr:
        if "playing" in str(line) and "left" in str(line):
            break
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) == 130
    assert saved_window() > 1
    assert_continues_correctly()


@not_on_windows
@pytest.mark.slow
def test_ctrl_c_saves_the_games_of_a_sweep():
    sweep = "sweep={simulation.factions.0.piece: [knight, camel]}"
    options = ["--set", sweep, "--format", "json", "--jobs", 2, "--games", "games"]
    process = start(knights(9_000_001), *options)

    def are_playing():  # By then each has loaded its kernels, and has a thread to compress with.
        workers = psutil.Process(process.pid).children()
        return sum(worker.num_threads() > 2 for worker in workers) == 2

    wait_until(are_playing)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) == 130
    assert "Traceback" not in process.stderr.read()
    assert run("--list", "games", "--games", "games").stdout.count("on spiral; window") == 2


@pytest.mark.slow
def test_two_renders_of_one_game_that_are_killed_while_they_save_leave_it_whole():
    always_saving = (
        "import sys, render.sim.factions.saved_games as games, render.cli as cli;"
        "games._SECONDS_BETWEEN_SAVES = 0; cli.main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", always_saving, knights(9_000_001), "-q", "--games", "games"]
    processes = [subprocess.Popen([*command, "-o", f"{name}.json"]) for name in "ab"]
    try:
        wait_until(lambda: saved_window() > 12_000)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    for leftover in Path("games").glob(".*"):
        os.utime(leftover, (0, 0))
    assert_continues_correctly()
    assert len(files("games")) == 1
