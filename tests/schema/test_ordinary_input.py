"""What people ordinarily type is read, or is answered with the way to type it."""

import pytest

import render
from tests.support.helpers import load, resolved


@pytest.mark.parametrize(
    ("typed", "digits"),
    [
        ("rgb(255, 128, 0)", "#ff8000"),
        ("RGBA(255 128 0 / 50%)", "#ff800080"),
        ("rgba(255,128,0,0.2)", "#ff800033"),
        ("rgb(100%, 0%, 20%)", "#ff0033"),
        ("hsl(120, 100%, 25%)", "#008000"),
        ("hsl(0.5turn 100% 50%)", "#00ffff"),
        ("oklch(0.62796 0.25768 29.234)", "#ff0000"),  # CSS Color 4's own figures for red
        ("[255, 128, 0]", "#ff8000"),
        ("[255, 128, 0, 0.2]", "#ff800033"),
        ("[1.0, 0.2, 0]", "#ff3300"),
        ("[0, 0, 0]", "#000000"),
        ("none", "#00000000"),
    ],
)
def test_colours(typed, digits):
    text = f"canvas:\n  background: {typed}\nlayers:\n- color: {typed}\n"
    text += f"- color:\n    palette:\n    - {typed}"
    assert load(text) == load(text.replace(typed, f'"{digits}"'))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("layers: [{color: viridis}]", "layers: [{color: {palette: viridis}}]"),
        (
            "layers: [{mark: dots, color: [red, blue]}]",
            "layers: [{mark: dots, color: {palette: [red, blue]}}]",
        ),
        (
            "layers: [{color: [112233, 000111, 000222]}]",
            'layers: [{color: {palette: ["#112233", "#000111", "#000222"]}}]',
        ),
        (
            "layers: [{color: magma}]\nset: {layers.path.color.by: x}",
            "layers: [{color: {palette: magma, by: x}}]",
        ),
        ("animation: {duration: 3s, hold: 250ms}", "animation: {duration: 3, hold: 0.25}"),
        ("camera: {rotate: 90deg, span: 9 cells}", "camera: {rotate: 0.25, span: 9}"),
        ("camera: {rotate: -90°}", "camera: {rotate: -0.25}"),
        ("layers: [{color: {hue: [0deg, 180 deg]}}]", "layers: [{color: {hue: [0, 0.5]}}]"),
        (
            "outputs: [{format: mp4, fps: 29.97fps}, {dpi: 150 DPI}]",
            "outputs: [{format: mp4, fps: 29.97}, {dpi: 150}]",
        ),
        ("simulation: {limit: 50 moves}\nreveal: 9 moves", "simulation: {limit: 50}\nreveal: 9"),
        (
            "layers: [{colour: {centre: [1, 2]}}]\ncamera: {Centre: follow}",
            "layers: [{color: {center: [1, 2]}}]\ncamera: {center: follow}",
        ),
        ("set: {layers.path.colour: red}", "layers: [{color: red}]"),
        (
            "layers: [cells]\nset: {layers.cells.color.palette: night}",
            "layers: [{mark: cells, color: {wave: {}, at: along, palette: night}}]",
        ),
        (
            "layers: [dots]\nset: {layers.dots.color.wave.phase: 0.5}",
            "layers: [{mark: dots, color: {wave: {phase: 0.5}, at: along}}]",
        ),
    ],
)
def test_two_ways_to_write_one_scene(typed, meant):
    assert load(typed) == load(meant)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("canvas: {background: rgb(255, 128, 0)}", 'put it in quotes: "rgb(255, 128, 0)"'),
        ("layers: [{color: hsl(30,100%,50%), width: 1}]", 'put it in quotes: "hsl(30,100%,50%)"'),
        ("layers: [{color: {palette: [red, rgb(1, 2, 3)]}}]", 'quotes: "rgb(1, 2, 3)"'),
        ("layers: [{color: {by: max(x, y)}}]", 'put it in quotes: "max(x, y)"'),
        ("canvas:\n  background: rgb(1, 2)", "write it like rgb(255, 128, 0)"),
        ("canvas: {background: [1, 0, 0]}", "could be out of 1 or out of 255"),
        ("canvas: {background: [300, 0, 0]}", "over 255"),
        ("animation: {duration: 90deg}", "is in seconds, and cannot be in deg"),
        ("camera: {rotate: 3s}", "write it like 0.25 or 90deg"),
        ("camera: {span: 3px}", "is in cells"),
        ("layers: [{opacity: 2cm}]", "write it like"),
        ("layers:\n- mark: text\n  text: {last} is the end", "put text that has { } in quotes"),
        ("layers: [{mark: text, text: {last} is the end}]", "put text that has { } in quotes"),
        ("layers: [{mark: text, text: It ends on {last}}]", "put text that has { } in quotes"),
        (
            "extends: wavy\nanimation: {tracks: {layers.path.widht: [0, 1]}}",
            'did you mean "width"?',
        ),
    ],
)
def test_what_cannot_be_read_gets_the_way_to_write_it(text, words):
    with pytest.raises(render.SceneError) as caught:
        load(text)
    assert words in str(caught.value)


@pytest.mark.parametrize("words", ["Can it go on for ever?", "Sans fin ? Non", "Why?? Why?!"])
def test_a_question_inside_brackets_needs_no_quotes(words):
    scene = resolved(f"animation: {{captions: {{0: {words}, 1: No.}}}}")
    assert scene["animation"]["captions"] == {0: words, 1: "No."}


@pytest.mark.parametrize("words", ["Note: it ends", "It is [2, 1] away", "?", "At {last} it ends"])
def test_other_punctuation_inside_brackets_gets_the_hint_to_quote_it(words):
    with pytest.raises(render.SceneError, match="quote"):
        resolved(f"animation: {{captions: {{0: {words}, 1: No.}}}}")
    scene = resolved(f'animation: {{captions: {{0: "{words}", 1: No.}}}}')
    assert scene["animation"]["captions"][0] == words
