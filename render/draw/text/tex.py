"""Reads TeX mathematics as MathML, and refuses what cannot be typeset.

ziamath's reader is lenient: it prints an unknown command as text, and ignores an unknown
environment. The checks here turn those into errors. They have no place, which the caller adds.
"""

from __future__ import annotations

import re
from itertools import accumulate, dropwhile
from typing import TYPE_CHECKING

from render.base import limits
from render.base.errors import SceneError, quoted

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# A command, an escaped character, or any other one character.
_TOKEN = r"(?s)\\[a-zA-Z]+|\\.|."
# A command whose argument is words, and that argument.
_WORDS = r"(\\(?:text(?:bf|it|normal|rm|sf|tt|up)?|emph|[fhm]box)\s*)\{([^}]*)\}"
# Macros can grow without bound, and the rest are about documents and not about a formula.
_REFUSED = (
    r"\\((re)?new(command|environment)|def|let|DeclareMathOperator"
    r"|input|include(graphics)?|write|href|url|class|style|tag|verb)"
)
_MATRICES = ("matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "smallmatrix")
_ENVIRONMENTS = ("aligned", "align*", "array", "cases", "split", *_MATRICES)
_FLATTEN = "split it into simpler formulas"
# What is wrong and how to mend it, by the name of the reader's exception.
_FAULTS = {
    "ExtraLeftOrMissingRightError": (r"a \left and \right that do not pair up", r"add \right."),
    "MissingSuperScriptOrSubscriptError": ("a ^ or _ with nothing after it", "write it like x^2"),
    "DoubleSuperscriptsError": ("two superscripts in a row", "group them, like a^{b^c}"),
    "DoubleSubscriptsError": ("two subscripts in a row", "group them, like a_{b_c}"),
    "MissingEndError": (r"a \begin with no \end", r"add the \end"),
}
_OTHER_FAULT = (
    "a part that is missing or out of place",
    r"give each command its parts, like \frac{a}{b}",
)


def read_tex(tex: str, is_display: bool) -> Element:
    """Return the MathML of a formula, or raise a `SceneError`."""
    from xml.etree.ElementTree import fromstring

    from ziamath.tex import tex2mml

    limits.MATHEMATICS_LENGTH.enforce(len(tex), "split it into shorter formulas")
    _check_tokens(tex)
    _check_environments(tex)
    try:
        root = fromstring(tex2mml(_respelt(tex), inline=not is_display))
    except RecursionError:
        raise _too_deep() from None
    except Exception as error:
        raise malformed(tex, error) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # Without its namespace.
        if command := re.search(r"\\([a-zA-Z]+|\S)", element.text or ""):
            raise _unknown_command(command[0])
        _check_lengths(element)
    _check_depth(root, 0)
    _unwrap_groups(root)
    limits.MATHEMATICS_WORK.enforce(_layout_steps(root), _FLATTEN)
    return root


def malformed(tex: str, error: Exception) -> SceneError:
    """Return the error to show for an exception that a formula caused in a library."""
    fault, fix = _FAULTS.get(type(error).__name__, _OTHER_FAULT)
    return SceneError(f"the formula {quoted(tex)} has {fault}", fix)


def _respelt(tex: str) -> str:
    """Return the same formula, without the spellings that ziamath would misread."""
    # A comment would swallow the rest of the formula, so % is just a percent sign.
    tokens = [r"\%" if token == "%" else token for token in re.findall(_TOKEN, tex)]
    tex = re.sub(_WORDS, _escape_words, "".join(_without_binomials(tokens)))
    tex = re.sub(r"(\\begin|\\end)\s+", r"\1", tex)
    # ziamath makes one sign of any two bars that touch, even those of |a||b|.
    return re.sub(r"\|(?=\|)", "| ", tex)


def _without_binomials(tokens: list[str]) -> list[str]:
    """Write out each \\binom. ziamath does so too, but ends an argument at its first brace."""
    while r"\binom" in tokens:
        start = tokens.index(r"\binom")
        above, rest = _split_argument(tokens[start + 1 :])
        below, rest = _split_argument(rest)
        tokens = [*tokens[:start], r"\left( ", *above, r" \atop ", *below, r" \right)", *rest]
    return tokens


def _split_argument(tokens: list[str]) -> tuple[list[str], list[str]]:
    """Return the first token or the contents of the first group, and the tokens after that."""
    tokens = list(dropwhile(str.isspace, tokens))
    if not tokens or tokens[0] == "}":
        raise ValueError("an argument is missing")
    if tokens[0] != "{":
        return tokens[:1], tokens[1:]
    depths = list(accumulate((token == "{") - (token == "}") for token in tokens))
    end = depths.index(0)
    return tokens[1:end], tokens[end + 1 :]


def _check_tokens(tex: str) -> None:
    """Refuse braces that do not pair up or go too deep, and commands that are not offered."""
    depth = 0
    for token in re.findall(_TOKEN, tex):
        if re.fullmatch(_REFUSED, token):
            raise SceneError(
                f"{token} cannot be used in mathematics", "write the formula without it"
            )
        depth += (token == "{") - (token == "}")
        limits.MARKUP_NESTING.enforce(depth, _FLATTEN)
        if depth < 0:
            cause = f"the formula {quoted(tex)} closes a brace that is not open"
            raise SceneError(cause, r"remove the }, or write \} to show one")
    if depth:
        cause = f"the formula {quoted(tex)} has a brace that is never closed"
        raise SceneError(cause, r"add the }, or write \{ to show a brace")


def _check_environments(tex: str) -> None:
    for name in re.findall(r"\\begin\s*\{([^}]*)\}", tex):
        if name not in _ENVIRONMENTS:
            fix = f"use one of: {', '.join(_ENVIRONMENTS)}"
            raise SceneError(f"unknown TeX environment {quoted(name)}", fix)


def _check_lengths(element: Element) -> None:
    """Refuse a huge space or rule, before a bracket is stretched to fit it."""
    for name, value in element.attrib.items():
        if name not in ("mathcolor", "mathbackground"):
            for number in re.findall(r"\d+(?:\.\d+)?", value):
                limits.MATHEMATICS_SIZE.enforce(float(number), "use smaller spaces in it")


def _check_depth(element: Element, depth: int) -> None:
    """Refuse deep nesting that needs no braces, such as that of roots or of \\left and \\right."""
    limits.MARKUP_NESTING.enforce(depth, _FLATTEN)
    for child in element:
        is_fenced = len(child) > 0 and child[0].get("fence") == "true"
        is_level = is_fenced or (len(child) > 0 and child.tag not in ("mrow", "mtr", "mtd"))
        _check_depth(child, depth + is_level)


def _unwrap_groups(element: Element) -> None:
    """Replace each row that holds just one letter, number or construction by that."""
    for index, child in enumerate(element):
        _unwrap_groups(child)
        is_plain_group = child.tag == "mrow" and len(child) == 1 and not child.attrib
        # Braces round an operator take its spaces away, as in 1{,}000, so that row stays.
        if is_plain_group and child[0].tag not in ("mo", "mstyle"):
            element[index] = child[0]


def _layout_steps(element: Element) -> int:
    """Count the work of typesetting. ziamath lays out each row twice, to stretch its brackets."""
    steps = sum(map(_layout_steps, element))
    is_row = element.tag in ("math", "mrow", "mtd", "msqrt", "menclose", "mpadded", "mphantom")
    return 1 + steps * (2 if is_row else 1)


def _too_deep() -> SceneError:
    limit = limits.MARKUP_NESTING
    return SceneError(f"over the limit of {limit.most} {limit.what}", _FLATTEN)


def _escape_words(match: re.Match[str]) -> str:
    """Escape the argument of a command like \\text, which the reader copies straight into XML."""
    words = re.sub(r"\\([%$&#_ ])", r"\1", match[2])
    words = re.sub("[&<>|]", lambda character: f"&#x{ord(character[0]):05X};", words)
    return f"{match[1]}{{{words}}}"


def _unknown_command(command: str) -> SceneError:
    from difflib import get_close_matches

    from latex2mathml import commands, symbols_parser

    names = [
        *symbols_parser.SYMBOLS,
        *commands.FUNCTIONS,
        *commands.LIMIT,
        *vars(commands).values(),
    ]
    known = {name for name in names if isinstance(name, str) and re.fullmatch(r"\\[a-zA-Z]+", name)}
    offered = sorted(name for name in known if not re.fullmatch(_REFUSED, name))
    if command in offered:
        fix = r"move it out of \text{...}, or remove it"
        return SceneError(f"the TeX command {command} cannot be used here", fix)
    nearest = get_close_matches(command[:60], offered, n=1, cutoff=0.75)
    fix = (
        f"did you mean {nearest[0]}?"
        if nearest
        else rf"for a name, write \operatorname{{{command[1:60]}}}"
    )
    return SceneError(f"unknown TeX command {command[:60]}", fix)
