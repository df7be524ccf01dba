"""Packs bytes and columns of whole numbers into text, which static/columns.js unpacks.

A column holds the difference between each number and the one before, which along a walk or a spiral
is small and repeats. The differences are zigzag coded, so a small negative one has a small code
too. Their lowest bytes come first, then their second bytes, and so on, and the whole is deflated.
"""

from __future__ import annotations

from typing import Any

from render.base.lazy import Array, np


def to_base64(data: bytes) -> str:
    """Return bytes as text."""
    import base64

    return base64.b64encode(data).decode()


def pack_bytes(values: Array) -> str:
    """Return an array of bytes as a zlib stream in base 64. Every browser can inflate that."""
    from zlib_ng import zlib_ng

    return to_base64(zlib_ng.compress(np.ascontiguousarray(values).reshape(-1).data, 7))


def pack_column(numbers: Array) -> dict[str, Any]:
    """Return a column of whole numbers, each within ±2^51, as data for JSON."""
    differences: Array = np.diff(numbers.astype(np.int64), prepend=0)
    codes = (differences << 1 ^ differences >> 63).astype("<u8")
    byte_count = -(-int(codes.max(initial=1)).bit_length() // 8)
    planes = codes.view(np.uint8).reshape(-1, 8)[:, :byte_count].T
    return {"count": len(numbers), "bytes": pack_bytes(planes)}


def to_json(data: Any) -> str:
    """Return data as compact ASCII JSON, in which nothing can end a script element."""
    import json

    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def size_of(data: Any) -> int:
    """Return the number of bytes that data takes in the page."""
    return len(to_json(data))
