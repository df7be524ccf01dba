"""A scene that exceeds a limit is refused with a message that names the limit."""

import pytest

import render
from render.base import limits
from tests.support.helpers import files, load, run, run_process, save

ALIASES = "x-0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
PAST = {
    "FILE_BYTES": "# " + "x" * 300_000,
    "NESTING": "layers: " + "[" * 5000,
    "VALUES": ALIASES,
    "FORMULA_LENGTH": f"layers: [{{color: {{by: {'x + ' * 200}x}}}}]",
    "TEXT_LENGTH": f"layers: [{{mark: text, text: {'a' * 3000}}}]",
    "LAYERS": f"layers: [{'dots, ' * 65}]",
    "OUTPUTS": f"outputs: [{'png, ' * 65}]",
    "LEAP": "simulation: {piece: [1, 1001]}",
    "LEAPS": f"simulation: {{piece: [{'king, ' * 33}]}}",
    "LABEL": "simulation: {start: 1e16}",
    "MOVES": "simulation: {limit: 1e9, backtrack: true}",
    "COUNTED_MOVES": "simulation: {limit: 1e11}",
    "FACTIONS": f"simulation: {{factions: [{', '.join('abcdefghijklmnopq')}]}}",
    "BOARD_SIZE": "simulation: {kind: factions, window: 10000003}",
    "OTHER_BOARD_SIZE": "simulation: {kind: factions, board: hex, window: 200003}",
    "OTHER_SQUARES": "simulation: {factions: [{piece: rook}], limit: 1e12}",
    "SQUARES": "simulation: {kind: factions, limit: 1e15}",
    "STILL_SIDE": "outputs: [{size: A0, dpi: 9600}]",
    "FILM_SIDE": "outputs: [{format: mp4, size: 16384}]",
    "FRAMES": "animation: {duration: 1e5}",
}


@pytest.mark.parametrize("name", PAST)
def test_a_limit_is_named(name):
    limit = getattr(limits, name)
    with pytest.raises(render.SceneError) as caught:
        load(PAST[name])
    assert f"limit of {limit.most:,} {limit.what}" in str(caught.value)


def test_too_many_variants():
    axis = {"from": 0, "to": 0.4, "steps": 10**6}
    scene = save({"sweep": {"canvas.margin": axis, "camera.rotate": axis}})
    assert "limit of 100,000 variants" in run(scene, status=2).stderr


def test_too_long_a_chain_of_extends():
    for number in range(20):
        save(f"extends: {number + 1}.yaml", f"{number}.yaml")
    assert "limit of 16 files" in run("0.yaml", status=2).stderr


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ("simulation: {start: 1e14, limit: 1}\nlayers: [{mark: path, of: spiral}]", "of memory"),
        ("simulation: {kind: factions, window: 200001}\nlayers: [dots]", "of memory"),
    ],
)
def test_a_job_too_large_for_any_machine_is_refused_with_an_estimate(scene, words):
    message = run_process(save(scene), status=1, timeout=30).stderr
    assert "needs about" in message
    assert words in message
    assert files() == ["scene.yaml"]


def test_a_job_too_large_for_the_disk_is_refused_with_an_estimate(monkeypatch):
    import shutil

    usage = shutil.disk_usage(".")._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(render.RenderError, match=r"needs about 4.8 MB of disk, and 1 MB is free"):
        render.write(render.load("wavy"), "big.png", size=40_000)
    assert files() == []
