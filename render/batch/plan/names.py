"""Names for a sweep's variants: readable, legal everywhere, and decided by their values alone."""

from __future__ import annotations

import re
from collections.abc import Sequence

from render.schema.nodes import Node, SequenceNode, spelled

_LONGEST = 120
_SAFE = r"[a-z0-9.+%#-]{1,40}"


def short_keys(paths: Sequence[str]) -> list[str]:
    """The fewest last steps that tell each path from the rest. An index never stands alone."""
    all_steps = [path.split(".") for path in paths]
    keys = []
    for steps in all_steps:
        count = 1
        while count < len(steps) and (
            steps[-count].isdigit()
            or sum(other[-count:] == steps[-count:] for other in all_steps) > 1
        ):
            count += 1
        keys.append(".".join(steps[-count:]))
    return keys


def _digest(text: str, length: int) -> str:
    import hashlib

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def _slug(text: str) -> str:
    """Text that cannot stand as it is gains a hash, so that no two are ever confused."""
    import unicodedata

    if re.fullmatch(_SAFE, text):
        return text
    plain = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    return re.sub("[^a-z0-9]+", "-", plain).strip("-")[:28] + "~" + _digest(text, 6)


def _value_slug(value: Node) -> str:
    parts = list(map(spelled, value.items)) if isinstance(value, SequenceNode) else []
    joined = ",".join(parts)
    if len(parts) > 1 and len(joined) <= 40 and all(re.fullmatch(_SAFE, part) for part in parts):
        return joined
    return _slug(spelled(value))


def variant_name(keys: Sequence[str], values: Sequence[Node]) -> str:
    name = "_".join(f"{_slug(k)}={_value_slug(v)}" for k, v in zip(keys, values, strict=True))
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 13]}~{_digest(name, 12)}"
