"""Random small scenes in which translucency, clips, blends, curves and effects meet.

The scenes of `random_scenes` use every setting, but seldom show several of these in one place.
Here the view is close and the marks are wide, so that they overlap in patches of many pixels.
"""

import random

from render.draw.pixels import BLENDS

BACKGROUNDS = ["#0b0d17", "#f4efe4", "#20406080", "#ffffff30", "transparent", "transparent"]
COLOURS = ["navy", "gold", "#27c4c4", "#ff000040", "#ffffff80", "#00ff0010"]
PALETTES = [["red", "cyan"], ["#ff000030", "blue"], ["transparent", "gold"], "night"]
WALKS = [
    {"limit": 14},
    {"limit": 14, "board": "hex"},
    {"limit": 16, "walkers": [{"color": "red"}, {"color": "#00a0ff"}]},
    {"limit": 18, "walkers": [{"color": "gold"}, {"color": "#0000ff60"}, {"color": "green"}]},
]
GAMES = [
    {"kind": "factions", "board": {"size": 7}},
    {"kind": "factions", "board": {"size": 5}, "factions": [{"color": "#ff000060"}, "blue"]},
]
CAMERA_TRACKS = [{"camera.span": [5, 8]}, {"camera.rotate": [0, 0.2]}]


def random_combination(seed):
    """Return a film of one second, whose layers overlap. Equal seeds give equal scenes."""
    chance = random.Random(seed)
    is_walk = chance.random() < 0.75
    marks = [_path, _path, _path, _fill] if is_walk else [_regions, _links]
    marks += [_dots, _cells, _pieces, _text, _labels]
    layers = [
        _layer(chance, chance.choice(marks), number) for number in range(chance.randint(2, 3))
    ]
    scene = {
        "simulation": chance.choice(WALKS if is_walk else GAMES),
        "canvas": _canvas(chance),
        "camera": {"span": 6},
        "layers": layers,
        "animation": {"duration": 1, "tracks": _tracks(chance, layers)},
    }
    # In a panel, labels would be so small that pixels fade them out, as vector files do not.
    if chance.random() < 0.2 and all(layer["mark"] != "labels" for layer in layers):
        scene["panels"] = [{}, {"canvas": _canvas(chance)}]
        scene["overlay"] = [_layer(chance, _text, len(layers))]
    return scene


def random_wide_line(seed):
    """Return a film of one line, whose colour and width change abruptly, even in tight turns."""
    chance = random.Random(seed)
    data = {"at": "along", "by": "data"}
    colours = [data, data, "picture", {"at": "along"}, {"by": "step"}]
    colours += [{"at": "along", "by": "prime(label)"}, data | {"steps": 4}]
    nib = {"at": "along", "by": "direction", "range": [0.2, 0.8]}
    widths = [*[data | {"range": [0.9, 0.3]}] * 3, 0.7, {"range": [0.3, 0.8]}, nib]
    path = {"mark": "path", "color": chance.choice(colours), "width": chance.choice(widths)}
    if chance.random() < 0.5:
        path["curve"] = chance.choice([0.5, 1])
    for key, value in (("taper", 2), ("casing", 0.1), ("smooth", 0.6)):
        if chance.random() < 0.15:
            path[key] = value
    pictures = [
        picture | {"span": chance.choice([5, 9])}
        for picture in ({"image": "carved-knight"}, {"text": "♞"})
    ]
    return {
        "data": chance.choice(pictures),
        "simulation": {"limit": 14, "board": chance.choice(["hex", "spiral"])},
        "layers": [path],
        "animation": {"duration": 1},
    }


def sometimes(chance, odds, **choices):
    """Give each setting one of its choices, with these odds, or else leave it out."""
    return {key: chance.choice(values) for key, values in choices.items() if chance.random() < odds}


def _canvas(chance):
    return {
        "background": chance.choice(BACKGROUNDS),
        **sometimes(chance, 0.45, clip=["circle", "margin"]),
        **sometimes(chance, 0.25, grain=[0.5, {"amount": 0.8, "size": "3%"}]),
    }


def _tracks(chance, layers):
    """Return tracks that redraw every layer, or that let a film's caches reuse some."""
    first = layers[0]
    cached = [{"reveal": ["40%", "100%"]}, {f"layers.{first['name']}.opacity": [0.4, 1]}]
    if isinstance(first.get("color"), dict):
        cached[1] = {f"layers.{first['name']}.color.domain": [[-2, 2], [-1, 3]]}
    return chance.choice(CAMERA_TRACKS + cached)


def _layer(chance, mark, number):
    return {
        "name": f"layer{number}",
        **sometimes(chance, 0.25, opacity=[0.6]),
        **sometimes(chance, 0.4, blend=["multiply", "multiply", *BLENDS]),
        **sometimes(chance, 0.15, glow=[0.4]),
        **mark(chance),
    }


def paint(chance, **reading):
    """Return a colour and an opacity, each constant or following a field, or else left out."""
    scale = {"by": chance.choice(["x", "y"]), "palette": chance.choice(PALETTES), **reading}
    return {
        **sometimes(chance, 0.75, color=[chance.choice(COLOURS), scale]),
        **sometimes(chance, 0.15, opacity=[{"by": "y", "range": [0.1, 1], **reading}]),
    }


def _path(chance):
    reading = chance.choice([{}, {"at": "along"}, {"at": "along", "steps": 3}])
    jumping = {"by": "prime(label)", "at": "along", "palette": chance.choice(PALETTES)}
    return {
        "mark": "path",
        "width": chance.choice([0.45, 0.7, {"by": "x", "range": [0.3, 0.8], **reading}]),
        **paint(chance, **reading),
        **sometimes(chance, 0.1, color=[jumping]),
        **sometimes(chance, 0.5, curve=[0.5, 1]),
        **sometimes(chance, 0.2, smooth=[0.5], taper=[3], casing=[0.3], arrow=[True]),
    }


def _fill(chance):
    scale = {"by": "x", "palette": chance.choice(PALETTES)}
    colour = chance.choice([chance.choice(COLOURS), scale])
    return {"mark": "fill", "color": colour, **sometimes(chance, 0.5, curve=[1])}


def _dots(chance):
    return {"mark": "dots", "width": chance.choice([0.8, 1.7]), **paint(chance)}


def _cells(chance):
    return {"mark": "cells", **paint(chance), **sometimes(chance, 0.3, width=[0.7, 1.5])}


def _pieces(chance):
    return {"mark": "pieces", "width": chance.choice([1, 2.5]), **paint(chance)}


def _labels(chance):
    return {"mark": "labels", "size": 1.2, **paint(chance)}


def _regions(chance):
    outline = {"width": 0.4, "color": chance.choice(COLOURS)}
    looks = sometimes(chance, 0.3, outline=[outline], round=[0.4], inset=[0.1], hatch=[1])
    return {"mark": "regions", **paint(chance), **looks}


def _links(chance):
    return {"mark": "links", "width": 0.5, **paint(chance)}


def _text(chance):
    return {
        "mark": "text",
        "text": "H█",
        "size": "40%",
        "position": "center",
        "color": chance.choice(COLOURS),
        **sometimes(chance, 0.3, background=COLOURS),
    }
