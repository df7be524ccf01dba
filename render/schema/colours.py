"""The value type of a colour, in all the ways that people write one."""

from __future__ import annotations

import re
from typing import Any

from render.base.colour import TRANSPARENT, Colour, gradient
from render.base.errors import SceneError, near_miss
from render.base.lazy import np
from render.schema.nodes import Node, Plain, SequenceNode, normalise, to_text, word_of
from render.schema.value_type import ValueType
from render.schema.yaml_reader import COLOUR_FUNCTION

_HEX = r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|[0-9a-f]{6}"
_CHANNEL = r"\d{1,3}(\.\d+)?|\.\d+"
_WORDS_FOR_TRANSPARENT = ("clear", "invisible", "see-through", "empty", "blank", "alpha")


def named_colour(word: str) -> Colour | None:
    """Return the colour with a CSS name, or None if `word` is not one."""
    import webcolors

    extra = {"transparent": TRANSPARENT, "rebeccapurple": Colour(102, 51, 153)}
    word = normalise(word).replace(" ", "")
    try:
        return extra.get(word) or Colour.from_hex(webcolors.name_to_hex(word))
    except ValueError:
        return None


def is_channel_list(node: Node) -> bool:
    """Return whether a node is one colour such as [255, 128, 0], and not a list of colours."""
    if not isinstance(node, SequenceNode) or len(node.items) not in (3, 4):
        return False
    return all(re.fullmatch(_CHANNEL, word_of(item)) for item in node.items)


class ColourType(ValueType[Colour]):
    """A colour, typed as hexadecimal digits, a CSS name or function, or a list of channels."""

    noun = "a colour"
    example = '"#ff9a3c" or orange'
    interpolates = True

    def read(self, node: Node, where: str) -> Colour:
        if isinstance(node, SequenceNode) and is_channel_list(node):
            return _from_channels(node, where)
        text = self.text_of(node, where).lower()
        if re.fullmatch(_HEX, text):
            return Colour.from_hex(text)
        if text == "none":
            return TRANSPARENT
        if re.match(COLOUR_FUNCTION, text):
            return self._from_css(text, node, where)
        if colour := named_colour(text):
            return colour
        if text in _WORDS_FOR_TRANSPARENT:
            raise self.mismatch(node, where, 'did you mean "transparent"?')
        import webcolors

        raise self.mismatch(node, where, near_miss(text, [*webcolors.names(), "transparent"]))

    def _from_css(self, text: str, node: Node, where: str) -> Colour:
        """Read a CSS colour function, and bring the colour into the sRGB gamut."""
        import coloraide

        try:
            colour = coloraide.Color(text[:200].removesuffix(";").replace(" (", "("))
            # CSS clips its sRGB forms, and brings the wider ones in by lowering their chroma.
            method = "clip" if colour.space() in ("srgb", "hsl", "hwb") else None
            srgb = colour.convert("srgb").fit(method=method)
            return Colour.from_hex(srgb.to_string(hex=True))
        except (ValueError, ArithmeticError):
            fix = "write it like rgb(255, 128, 0), hsl(30, 100%, 50%) or oklch(0.7 0.15 60)"
            raise self.mismatch(node, where, fix) from None

    def write(self, value: Colour) -> Plain:
        return value.hex

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "array"]}

    def interpolate(self, start: Colour, end: Colour, t: float) -> Colour:
        return Colour(*gradient([start, end], np.array([t]))[0].tolist())


def _from_channels(node: SequenceNode, where: str) -> Colour:
    """Read a list of three or four channels.

    Red, green and blue are out of 255, or out of 1 if none is higher and one has a decimal point.
    An alpha of at most 1 is out of 1.
    """
    texts = [word_of(item) for item in node.items]
    numbers = list(map(float, texts))
    rgb = numbers[:3]
    if max(numbers) > 255:
        raise SceneError(
            f"{where} has a channel over 255", "write it like [255, 128, 0]", node.place
        )
    if 0 < max(rgb) <= 1:
        if not any("." in text for text in texts[:3]):
            cause = f"{to_text(node)} in {where} could be out of 1 or out of 255"
            raise SceneError(cause, "write it like [1.0, 0, 0] or [255, 0, 0]", node.place)
        rgb = [255 * channel for channel in rgb]
    alpha = numbers[3] if len(numbers) == 4 else 255
    if alpha <= 1:
        alpha *= 255
    return Colour(*(int(channel + 0.5) for channel in (*rgb, alpha)))
