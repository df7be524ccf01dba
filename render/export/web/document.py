"""Fills in the page's template, with its styles and scripts inline.

A scene's text enters the page in two ways only: escaped as HTML, or inside JSON that has no `<`.
The content security policy allows just our own script and styles, by their hashes, and no request.
"""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from render.base.colour import WHITE, Colour, ink_for
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.export.web import STATIC
from render.export.web.columns import to_base64, to_json

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
_DECLARED_NAME = re.compile(r"^(?:const|let|class|(?:async )?function\*?) (\w+)", re.MULTILINE)


class Document(NamedTuple):
    """All that goes into a page."""

    recipe: str
    title: str
    description: str
    scene_yaml: str
    background: Colour
    # The picture as one image, in a data URL.
    poster: str
    # What static/page.js reads.
    data: dict[str, Any]

    def html(self) -> bytes:
        """Return the whole file."""
        from html import escape
        from string import Template

        style = f":root {{ --background: {self.background.hex}; }}\n{_read('page.css')}"
        script = _joined("page.js")
        policy = (
            f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
            "img-src data: blob:; media-src blob:; worker-src blob:; "
            "base-uri 'none'; form-action 'none'"
        )
        text = Template(_read("page.html")).substitute(
            recipe=self.recipe,
            policy=policy,
            style=style,
            script=script,
            worker=_joined("tile_painter.js"),
            theme="dark" if _is_dark(self.background) else "light",
            background=self.background.hex,
            title=escape(self.title),
            description=escape(self.description),
            scene_yaml=escape(self.scene_yaml, quote=False),
            poster=self.poster,
            data=to_json(self.data),
        )
        return text.encode(errors="replace")


def _is_dark(colour: Colour) -> bool:
    ink = Colour(*ink_for(np.array(colour)).tolist())
    return ink.difference(WHITE) < 128


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


@cache
def _joined(entry: str) -> str:
    """Return a module and all that it imports as one script, with each module after its imports.

    They then have one scope between them, so no two may declare the same name.
    """
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in modules:
            source = _read(name)
            for imported in _IMPORT.findall(source):
                add(imported)
            modules[name] = re.sub(r"(?m)^export ", "", _IMPORT.sub("", source))

    add(entry)
    script = "\n" + "\n".join(modules.values())
    names = _DECLARED_NAME.findall(script)
    repeated = {name for name in names if names.count(name) > 1}
    assert not repeated, f"two of the page's modules declare {', '.join(sorted(repeated))}"
    return script


def _hash(text: str) -> str:
    """Return the source expression that lets a content security policy allow one inline text."""
    from hashlib import sha256

    return f"'sha256-{to_base64(sha256(text.encode()).digest())}'"
