"""Adds a few features at random to a scene of `random_combinations`, so that they meet.

Each feature is a function that changes the scene in place. Its sizes suit a picture of about 100
pixels that shows six cells, so that what it adds covers patches of many pixels.
"""

import contextlib
import copy
import random
from typing import NamedTuple

import render
from render.draw.pixels import BLENDS
from render.sim.board_formulas import SPIRAL_LABEL
from tests.support.random_combinations import (
    BACKGROUNDS,
    COLOURS,
    PALETTES,
    paint,
    random_combination,
    sometimes,
)
from tests.support.random_scenes import write_assets

PAWN = {"moves": [[1, 1], [-1, 1], [0, -1]]}
PIECES = ["king", "queen", "nightrider", PAWN, {"cycle": ["king", "knight"]}, ["wazir", [1, 2]]]
BOARDS = [
    *({"kind": kind} for kind in ("diamond", "diagonal", "hex", "hex")),
    {"kind": "hilbert", "size": 8},
    {"kind": "custom", "label": SPIRAL_LABEL},
    {"where": "x != 1 or y == 0"},
    {"first": 95},
]
POSITIONS = ["center", "top", "bottom-left", "right", [0.3, 0.6]]
MARKUP = ["**B** *i* [█](red)", r"$\frac{H}{x^2}$ █", "- █\n- **H**", r"$$\sum_k H$$"]
CLOCK_FORMULAS = ["x + 3 * time", "noise(x / 3, y / 3, time)", "sin(tau * progress + x)", "age"]


class FeatureScene(NamedTuple):
    """A film of one second, the settings of its stills, and the names of its features."""

    scene: dict
    still: dict
    features: list


def random_features(seed):
    """Return a seed's `FeatureScene`. The plugin `random_plugin.py` must have been loaded."""
    write_assets()
    chance = random.Random(f"features {seed}")
    while True:
        scene = {**copy.deepcopy(random_combination(seed)), "outputs": {"size": 96, "dpi": 72}}
        del scene["layers"][2:]
        picked = {
            each for each in chance.sample(FEATURES, 4) if chance.random() < ODDS.get(each, 1)
        }
        if chance.random() < 0.15:  # A repeat meets each mark and effect in a way of its own.
            picked.add(chance.choice([symmetry, wrap]))
        features = sorted(picked, key=FEATURES.index)
        for feature in features:
            feature(scene, chance)
        still = scene.pop("outputs")
        with contextlib.suppress(render.SceneError):  # as for a path under a lens
            render.load(scene)
            return FeatureScene(scene, still, [feature.__name__ for feature in features])


def _is_walk(scene):
    return scene["simulation"].get("kind", "walk") in ("walk", "route")


def _look(chance):
    """Return some of the settings that every layer has."""
    return {
        **sometimes(chance, 0.2, opacity=[0.6], blend=list(BLENDS)),
        **sometimes(chance, 0.12, glow=[0.4, {"radius": "6px", "strength": 2}]),
    }


def _add(scene, chance, layer, may_be_overlay=False):
    """Put a layer among the scene's upper layers, or sometimes in its overlay."""
    layer = {**_look(chance), **layer}
    if may_be_overlay and chance.random() < 0.3:
        scene.setdefault("overlay", []).append(layer)
    else:
        scene["layers"].insert(chance.randint(1, len(scene["layers"])), layer)


def _track(scene, path, values):
    scene["animation"]["tracks"][path] = values


def _extra_layer(chance):
    dots = {"mark": "dots", "width": 0.9, **paint(chance)}
    words = {"mark": "text", "text": "█H", "size": "30%", "position": chance.choice(POSITIONS)}
    return {**_look(chance), **chance.choice([dots, words])}


# The game


def pieces(scene, chance):
    game = scene["simulation"]
    if _is_walk(scene):
        game["piece"] = chance.choice(PIECES)
        game |= sometimes(chance, 0.25, rank=["exits", "crosses"], visits=[2], backtrack=[True])
    else:
        turned = sometimes(chance, 0.3, rotate=[0.25], mirror=[True])
        first = {"piece": chance.choice(PIECES), "color": chance.choice(COLOURS), **turned}
        game["factions"] = [first, "red"]


def board(scene, chance):
    size = {} if _is_walk(scene) and chance.random() < 0.5 else {"size": 7}
    scene["simulation"]["board"] = size | chance.choice(BOARDS)


def other_game(scene, chance):
    if _is_walk(scene):
        labels = chance.sample(range(1, 26), 9)
        scene["simulation"] = {"kind": "route", "labels": labels, "made_by": "king"}
    else:
        kept = {"board": scene["simulation"]["board"]}
        scene["simulation"] = {"kind": "colouring", "piece": chance.choice(PIECES), **kept}


def portrait(scene, chance):
    source = chance.choice([{"image": "carved-knight"}, {"image": "own.png"}, {"text": "♞"}])
    placed = sometimes(chance, 0.3, equalize=[True], center=[[0.5, -1]])
    scene["data"] = {**source, "span": chance.choice([5, 9]), **placed}
    mark = chance.choice(
        ["path", "fill", "dots", "cells"] if _is_walk(scene) else ["dots", "cells"]
    )
    along = {"at": "along"} if mark == "path" else {}
    layer = {"mark": mark, "color": chance.choice(["picture", {"by": "data", **along}])}
    if mark != "fill":
        layer |= sometimes(chance, 0.6, width=[{"by": "data", "range": [0.9, 0.3], **along}])
    _add(scene, chance, layer)


# Marks


def whole_board(scene, chance):
    shades = sometimes(chance, 0.5, shades=[COLOURS[:2], COLOURS[2:5]])
    cells = {"mark": "cells", "of": "board", **sometimes(chance, 0.4, vector=[True], width=[0.8])}
    shape = chance.choice(["ring", "square", "diamond", "hexagon", "plus", "cross"])
    layer = chance.choice(
        [
            cells | shades,
            cells | paint(chance),
            {"mark": "dots", "of": "board", "shape": shape, "width": 1.1, **paint(chance)},
            {"mark": "path", "of": "spiral", "width": 0.4, **paint(chance)},
        ]
    )
    scene["layers"].insert(chance.randint(0, 1), layer | _look(chance))


def numbers(scene, chance):
    layer = {"mark": "labels", "size": 1, **sometimes(chance, 0.3, of=["visited"], show=["step"])}
    if chance.random() < 0.5:
        under = {"mark": "path", "of": "spiral"} if _is_walk(scene) else {"mark": "links"}
        scene["layers"].append({**under, "width": 0.03, "color": chance.choice(["white", "black"])})
    scene["layers"].append(layer)


def explanation(scene, chance):
    line = {"mark": "line", "through": ["start", [2, 1], "end"], "width": 0.3}
    line |= sometimes(chance, 0.4, arrow=["end", "both"], curve=[0.5], dash=[0.7], drawn=[0.7])
    arrows = {"mark": "arrows", "width": 0.2, "reveal": chance.choice([3, 5.5])}
    hatch = {"spacing": 0.9, "angle": chance.choice([0, [0.1, 0.3], "contour"])}
    layer = chance.choice([line, arrows, {"mark": "regions", "hatch": hatch}])
    _add(scene, chance, layer | sometimes(chance, 0.6, color=COLOURS))


def measures(scene, chance):
    scale = {"mark": "scale", "size": "18%", "length": "70%", "text": "{length}█"}
    scale |= sometimes(chance, 0.3, background=COLOURS)
    frames = {"mark": "frames", "ratio": 3, "width": "4%", "size": "12%"}
    layer = chance.choice([scale, scale, frames, {"mark": "axes", "size": "9%"}])
    _add(scene, chance, layer | sometimes(chance, 0.5, color=COLOURS), layer is scale)
    if chance.random() < 0.6:
        _track(scene, "camera.span", [4, chance.uniform(5, 14)])


def legend(scene, chance):
    scale = {"by": "x", "palette": chance.choice(PALETTES), **sometimes(chance, 0.4, steps=[3])}
    _add(scene, chance, {"mark": "dots", "color": scale, **sometimes(chance, 0.5, label=["*H*"])})
    layer = {"mark": "legend", "size": "9%", "position": chance.choice(POSITIONS)}
    layer |= sometimes(chance, 0.4, title=["**█**"], markup=[True], counts=[True])
    _add(scene, chance, layer, may_be_overlay=True)


def page_furniture(scene, chance):
    rule = {"mark": "rule", "width": "5%", "color": chance.choice(COLOURS)}
    rule |= sometimes(chance, 0.5, points=[[[0.1, 0.2], [0.9, 0.7], [0.2, 0.9]]])
    image = {"mark": "image", "file": "own.png", "size": chance.choice(["50%", "cover"])}
    _add(scene, chance, chance.choice([rule, image]), may_be_overlay=True)


def markup(scene, chance):
    layer = {"mark": "text", "text": chance.choice(MARKUP), "markup": True, "size": "22%"}
    layer["position"] = chance.choice(POSITIONS)
    layer |= sometimes(chance, 0.3, color=COLOURS, background=COLOURS, width=["70%"], spacing=[0.2])
    scene |= sometimes(chance, 0.5, font=["serif", "Source Sans 3"])
    _add(scene, chance, layer, may_be_overlay=True)


def callouts(scene, chance):
    for place in chance.sample(["start", "end", [1, 1], [1, 0]], 2):
        layer = {"mark": "text", "text": chance.choice(["█", "{step}"]), "at": place, "size": "14%"}
        layer |= sometimes(chance, 0.3, background=COLOURS, ring=[0.6], offset=[[0.2, 0.2]])
        _add(scene, chance, layer, may_be_overlay=True)


def plugin(scene, chance):
    _add(scene, chance, {"mark": "bunting", "color": chance.choice(COLOURS)})
    by = chance.choice(["saddle", "halved(label)"])
    scene["layers"][0] |= sometimes(chance, 0.5, color=[{"by": by}])


# The view


def camera(scene, chance):
    scene["camera"] |= sometimes(chance, 0.5, rotate=[0.1, 0.25], center=["follow", "shown", "end"])
    scene["camera"] |= sometimes(chance, 0.3, span=["auto", "shown"])
    scene["canvas"] |= sometimes(chance, 0.4, margin=["auto", "7px", {"top": 0.3, "left": 0}])


def lens(scene, chance):
    kept = [layer for layer in scene["layers"] if layer["mark"] in ("text", "image", "rule")]
    cells = {"mark": "cells", "name": "layer0", **paint(chance)}
    scene["layers"] = [cells, *(layer for layer in kept if layer.get("name") != "layer0")]
    scene["camera"]["lens"] = chance.choice([1, 4])


def symmetry(scene, chance):
    looks = sometimes(chance, 0.4, mirror=[True], wedge=[True], center=[[0.5, 0.3]])
    scene["symmetry"] = {"copies": chance.choice([1, 2, 3, 4, 6]), **looks}


def wrap(scene, chance):
    scene["canvas"]["wrap"] = chance.choice([True, "half-drop"])
    scene["camera"]["span"] = chance.choice([3.5, 4, 6])


# Time


def clock(scene, chance):
    by = chance.choice(CLOCK_FORMULAS)
    layer = chance.choice([each for each in scene["layers"] if each["mark"] != "text"] or [{}])
    # An automatic domain is slow, as it surveys the whole film.
    scale = {"by": by, **sometimes(chance, 0.85, domain=[[0, 1], [-2, 5]])}
    colour = {"color": {**scale, "palette": chance.choice(PALETTES)}}
    layer |= chance.choice([colour, colour, {"opacity": scale}, {"where": f"{by} > 0.4"}])
    _track(scene, "reveal", ["50%", "100%"])


def comings_and_goings(scene, chance):
    times = chance.choice([{"from": 0.1, "fade": 0.4}, {"until": 0.6, "fade": 0.4}, {"from": 0.2}])
    chance.choice(scene["layers"]).update(times)
    scene |= sometimes(chance, 0.4, trail=[4.5, "50%"])
    tracks = {"reveal": [2, "100%"], "canvas.background": chance.sample(BACKGROUNDS, 2)}
    scene["animation"]["tracks"] |= {path: tracks[path] for path in tracks if chance.random() < 0.5}


def motion_blur(scene, chance):
    scene["animation"]["shutter"] = chance.choice([0.02, 0.05])


def captions(scene, chance):
    scene["animation"]["captions"] = {0: "H", 0.3: chance.choice(["█ {step}", *MARKUP[:2]])}
    scene["caption_style"] = {"size": "14%", "markup": True}
    scene["caption_style"] |= sometimes(chance, 0.4, background=COLOURS, position=["top"])


# The page


def panels(scene, chance):
    other = sometimes(
        chance,
        0.5,
        add_layers=[[_extra_layer(chance)]],
        set=[{"camera.rotate": 0.125}, {"symmetry": 2}, {"canvas.background": "#20406080"}],
        box=[[0.3, 0.25, 0.6, 0.7], [0, 0, 0.7, 0.6]],
    )
    scene["panels"] = [{}, other]
    scene["layout"] = sometimes(chance, 0.4, share=[["scale", "color"]], margin=[0], gap=[0])
    scene["outputs"]["size"] = "170x96"


def shots(scene, chance):
    later = sometimes(
        chance,
        0.5,
        add_layers=[[_extra_layer(chance)]],
        set=[{"camera.rotate": 0.125}, {"symmetry": 3}, {"canvas.background": "transparent"}],
        dissolve=[0.2],
    )
    scene["shots"] = [{"duration": 0.25}, {"duration": 0.75, **later}]
    del scene["animation"]["duration"]


def print_settings(scene, chance):
    choices = {"size": ["130x90", "91x115"], "bleed": ["9px"], "scale": [1.5], "dpi": [144]}
    scene["outputs"] |= sometimes(chance, 0.5, **choices)
    if chance.random() < 0.3:  # The marks' margin of 9 mm is then a whole number of pixels.
        scene["outputs"] |= {"crop_marks": True, "size": "50x60mm", "dpi": 50.8, "scale": 1}


# They are applied in this order.
FEATURES = [
    *(pieces, board, other_game, portrait),
    *(whole_board, numbers, explanation, measures, legend, page_furniture, markup, callouts),
    *(plugin, camera, lens, symmetry, wrap),
    *(clock, comings_and_goings, motion_blur, captions, panels, shots, print_settings),
]
# These take long to draw, so they are kept only some of the times that they are picked.
ODDS = {lens: 0.3, motion_blur: 0.3, panels: 0.6, shots: 0.7}
