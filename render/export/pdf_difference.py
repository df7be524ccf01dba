"""Makes the blend mode Difference work in a CMYK PDF.

In inks that mode gives solid black wherever two colours have the same amount of black, so it needs
a transparency group that blends in sRGB. But the trip through sRGB turns a line of black ink into
four inks. So a drawing is shown twice, up to its last use of the mode. First it is in inks, without
its Difference layers. Then it is whole and in sRGB, masked to where those layers cover it.

This module imports pikepdf at the top, so import it only when a PDF is being written.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Pdf, Stream

from render.export.pdf_objects import add_stream, compressed, resources_of
from render.export.still import srgb_profile

_PATH_OPERATORS = frozenset(["m", "l", "c", "h", "re", "W", "W*"])
_PAINTING_OPERATORS = frozenset(["f", "f*", "S", "B", "B*", "Do", "sh"])
# This ends a path without painting it, as is done after a clip.
_END_PATH = "n"

# An operator of a content stream with its operands, as pikepdf parses it.
_Step = Any


def blend_differences_in_rgb(document: Pdf, owner: Object, stream: Object) -> None:
    """Rewrite a page, a form or a tiling pattern in inks, whose operators are in `stream`."""
    states = resources_of(owner, Name.ExtGState)
    modes = {name: state.BM for name, state in states.items() if Name.BM in state}
    if Name.Difference not in modes.values():
        return
    steps = pikepdf.parse_content_stream(stream)
    differences = _painted_as_differences(steps, modes)
    if not differences:
        return
    end = max(differences) + 1
    below = steps[:end]

    def group(part: Sequence[_Step], colour_space: Object) -> Stream:
        return add_stream(
            document,
            _enclosed(part),
            Type=Name.XObject,
            Subtype=Name.Form,
            BBox=owner.get(Name.BBox) or pikepdf.Page(owner).mediabox,
            Group=Dictionary(S=Name.Transparency, I=True, CS=colour_space),
            Resources=owner.Resources,
        )

    in_rgb = group(below, Array([Name.ICCBased, add_stream(document, srgb_profile(), N=3)]))
    cover = group(_painting_only(below, differences), Name.DeviceCMYK)
    resources = Dictionary(dict(owner.Resources.items()))
    resources.XObject = Dictionary(resources_of(owner, Name.XObject) | {"/InRgb": in_rgb})
    resources.ExtGState = Dictionary(states | {"/Covered": _masking(cover)})
    owner.Resources = resources

    in_inks = _enclosed(_painting_only(below, set(range(end)) - differences))
    # The rest of the drawing needs the graphics state that the part below left behind.
    above = pikepdf.unparse_content_stream([*_painting_only(below, ()), *steps[end:]])
    content = b"\n".join([in_inks, b"q /Covered gs /InRgb Do Q", above])
    stream.write(compressed(content), filter=Name.FlateDecode)


def _painted_as_differences(steps: Sequence[_Step], modes: dict[str, Object]) -> set[int]:
    """Return which steps paint in Difference mode. `modes` has each graphics state's blend mode."""
    indices = set()
    # The blend mode of each saved graphics state, and lastly of the current one.
    stack: list[Object] = [Name.Normal]
    for index, step in enumerate(steps):
        operator = str(step.operator)
        if operator == "q":
            stack.append(stack[-1])
        elif operator == "Q":
            stack.pop()
        elif operator == "gs":
            stack[-1] = modes.get(str(step.operands[0]), stack[-1])
        elif operator in _PAINTING_OPERATORS and stack[-1] == Name.Difference:
            indices.add(index)
    return indices


def _painting_only(steps: Sequence[_Step], indices: Collection[int]) -> list[_Step]:
    """Return the steps that change the graphics state, and of those that paint only `indices`."""
    kept = []
    path = []
    for index, step in enumerate(steps):
        operator = str(step.operator)
        if operator in _PATH_OPERATORS:
            path.append(step)
        elif operator in _PAINTING_OPERATORS or operator == _END_PATH:
            if index in indices or operator == _END_PATH:
                kept += [*path, step]
            path = []
        else:
            kept.append(step)
    return kept


def _enclosed(steps: Sequence[_Step]) -> bytes:
    """Return steps as a content stream that leaves the graphics state as it found it."""
    operators = [str(step.operator) for step in steps]
    unclosed = 1 + operators.count("q") - operators.count("Q")
    return b"q\n" + pikepdf.unparse_content_stream(steps) + b"\nQ" * unclosed


def _masking(group: Stream) -> Dictionary:
    """Return a graphics state whose soft mask is solid wherever a group paints at all."""
    # This transfer function multiplies each alpha by 255, and its range then caps that at 1.
    to_solid = Dictionary(FunctionType=2, Domain=[0, 1], Range=[0, 1], N=1, C0=[0], C1=[255])
    return Dictionary(SMask=Dictionary(Type=Name.Mask, S=Name.Alpha, G=group, TR=to_solid))
