"""Rewords the scene's messages for someone who sees the controls, and neither YAML nor options.

A message that is about the YAML tab's own text is not passed through here.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import methodcaller

from render.base.errors import RenderError
from render.export.formats import FORMATS
from render.scene.scene import Scene
from render.studio.controls.labels import title_and_rank
from render.studio.trees import ITEM_LISTS, LAYER_LISTS

_TOP_SETTINGS = "|".join(Scene.settings)
# The settings whose names are not English words, and so cannot be mistaken for any.
_JOINED_NAMES = ("max_bytes", "crop_marks", "add_layers", "caption_style")
# Either the user's own words, which are in quotes and are left alone, or a path. A single word is
# taken for a path only where a message names a setting.
_PATH = re.compile(
    rf"""
    "[^"]*"
    | (?<![\w./\\{{-]) (?P<dotted> (?:{_TOP_SETTINGS}) (?:\.[\w-]+)+ )
    | (?<![\w./\\{{-]) (?P<joined> {"|".join(_JOINED_NAMES)} ) (?![\w-]|\.\w)
    | (?: ^ | (?<=track\ of\ ) | (?<=Removed\ ) ) (?P<word> {_TOP_SETTINGS} )
      (?= \ must\b | \ has\ no\b | \ too\b | \ is\ now\b | : )
    """,
    re.VERBOSE,
)
# What a file's name ends in. sound.wav and data.csv are not paths.
_FILE_ENDING = re.compile(r"\.(ya?ml|[ct]sv|txt|wav|mp3|m4a|flac|ogg|opus|aac|[ot]tf|hex|gpl)$")
# The file and line with which a warning starts.
_LOCATION = re.compile(r"^.*?\.(?:ya?ml|json):\d+: ")
# The folders of an absolute path.
_FOLDERS = re.compile(r"(?<![\w.:/\\])(?:[A-Z]:)?[/\\](?:[^\s/\\\"]+[/\\])+(?=[^\s/\\])")
# The phrases of the command's hints that have a counterpart in the export dialog.
_EXPORT_HINTS = {
    r"(choose (a|another) name with -o|rename the scene, or choose a folder with -o)": (
        "give another Name"
    ),
    r"; -o chooses the folder": "",
    r"add --set outputs\.\d+\.scale=([\d.e+-]+), or for a preview .*": r"set its Scale to \1",
    r",? (and use|and run the sweep again with) --resume": ", and export again",
    r"run it again with --resume and fewer --jobs": "export again, at a smaller Size",
    r"--size": "Size",
    r"--format": "Format",
}
# The hints that spell out YAML or an option, each with its advice in the words of the controls.
_YAML_HINTS = {
    r",? or fewer --jobs": "",
    r"add tracks under animation": "press ◇ beside a control to add a keyframe",
    r"under animation\.tracks": "on the timeline",
    r"add layers: \[cells\]": "add a Cells layer",
    r"use kind: custom, or remove label": "set Numbering to custom, or empty Each label",
    r'write it like board: \{kind: custom, label: "(.*)"\}': r"give Each label a formula, like \1",
    r"use board: spiral": "set Numbering to spiral",
    r"add board: \{first: (-?\d+)\}": r"set the board's Counts from to \1",
    r"write \{name: .*, piece: (.*)\}": r"set its Piece to \1",
    r"add columns: \[": "set Columns to [",
    r"like columns: \[": "with Columns set to [",
    r"add image: face\.jpg or text: Hello": "give it a Photo or some Words",
    r"use data: (\S+)": r"choose \1 as the Photo or table",
    r"(?:add it|give one) at the top level, like data: \S+": "choose a Photo or table, under Game",
    r"as color: \{by: data\} would": "as a colour that follows data would",
    r"a colour like \{by: step\}": "a colour that varies",
    r"add steps: \d+ to its colour(?:, as in color: \{.*\})?": "give its colour a few Bands",
    r"its colour's steps from": "its colour's Bands from",
    r"replace color: picture with color: \{.*\}": "use a colour that follows data, in a few Bands",
    r"or at: middle": "or set Read at to middle",
    r"add width: 60%": "set Wraps at to 60%",
    r"put the text in 'single quotes', with each": "keep each",
    r"write animation: \{captions: .*\}": "drop it on the page",
    r"use (?:sweep: or )?shots:": "use shots",
    r"use sweep:": "add a sweep in the YAML tab",
    r"give the output wide: fill or wide: outline": "set the file's Wide to fill or outline",
    r"set film: false": "turn Film off",
    r"add markup: true": "turn Markup on",
    r"(pens|vector): true": r"\1 turned on",
    r"like (?:name|text|file|sound|sort): ": "like ",
}
# Any other hint that gives a setting a plain value, and any mention of one of a few such values.
_SETTING_HINT = r"\b(?:use|set|add) ([a-z_]+): ([\w%-]+(?:\.\d+)?)(?![\w.]*[.:/]\w)"
_SETTING_MENTION = (
    r"\b(?=of: board|tiles: jpg|reach: \d|sound: none|duration: sound|blend: add)(\w+): (\w+)"
)


def in_control_words(message: str) -> str:
    """Return a message with the controls' titles in place of paths, and files by name alone."""
    return _without_yaml(_FOLDERS.sub("", _LOCATION.sub("", message)))


def for_export_dialog(message: str) -> str:
    """Return a message in the words of the export dialog. It may name where a file would go."""
    for phrase, replacement in _EXPORT_HINTS.items():
        message = re.sub(phrase, replacement, message)
    return _without_yaml(_LOCATION.sub("", message))


def without_options(description: str) -> str:
    """Return a preset's description without the sentences that are about the command's options."""
    sentences = re.split(r"(?<=\.) ", description)
    return " ".join(sentence for sentence in sentences if " --" not in sentence)


@contextmanager
def rewording_errors(reword: Callable[[str], str]) -> Iterator[None]:
    """Reword the cause and the fix of any error that is raised inside the block."""
    try:
        yield
    except RenderError as error:
        error.cause = reword(error.cause)
        error.fix = reword(error.fix)
        raise


def _without_yaml(message: str) -> str:
    """Reword a message's paths, and its hints about what to type."""
    for hint, replacement in _YAML_HINTS.items():
        message = _replace_unquoted(hint, methodcaller("expand", replacement), message)
    message = _replace_unquoted(_SETTING_HINT, partial(_in_words, "set {} to {}"), message)
    message = _replace_unquoted(_SETTING_MENTION, partial(_in_words, "{} set to {}"), message)
    return _PATH.sub(_reword_path, message)


def _replace_unquoted(pattern: str, replace: Callable[[re.Match[str]], str], message: str) -> str:
    """Replace each match of a pattern, unless it starts inside quotes, among the user's words."""

    def replace_hint(match: re.Match[str]) -> str:
        return match[0] if match[0].startswith('"') else replace(match)

    return re.sub(f'"[^"]*"|{pattern}', replace_hint, message)


def _in_words(form: str, match: re.Match[str]) -> str:
    """Fill a form with the title of the setting that was matched, and with its value."""
    name, value = match.groups()
    title, _ = title_and_rank([], name)
    return form.format(title, value)


def _reword_path(match: re.Match[str]) -> str:
    path = match["dotted"] or match["joined"] or match["word"]
    if not path:
        return match[0]
    is_output = path.startswith("outputs.")
    ends_in_format = path.rpartition(".")[2] in FORMATS
    is_file = _FILE_ENDING.search(path) or (ends_in_format and path.count(".") == 1)
    return path if is_file and not is_output else title_of_path(path)


def title_of_path(path: str) -> str:
    """Return the way to a setting through the page, such as "Path › Colour › Waves › Shift"."""
    words = path.split(".")
    titles: list[str] = []
    owners = ["scene"]
    for index, word in enumerate(words):
        before = words[index - 1] if index else ""
        if before in ITEM_LISTS:
            # An item says enough without the title of its list.
            titles[-1:] = [_item_title(before, word)]
            owners = [word, before]
        else:
            titles.append(str(int(word) + 1) if word.isdigit() else title_and_rank(owners, word)[0])
            owners = [word]
    return " › ".join(titles)


def _item_title(list_name: str, word: str) -> str:
    """Return what the page calls an item of a list, given its name or its index."""
    if word.isdigit():
        noun = "layer" if list_name in LAYER_LISTS else list_name.removesuffix("s")
        noun = {"faction": "side", "output": "file"}.get(noun, noun)
        return f"{noun.capitalize()} {int(word) + 1}"
    if list_name == "outputs" and word in FORMATS:
        return word.upper()
    return re.sub(r"^(Shot|Panel)(\d+)$", r"\1 \2", word[0].upper() + word[1:])
