"""Damages texts and files at random, for the tests of the parsers."""

import re

NUMBERS = [
    *["0", "-1", "1", "3", "0.5", "1e9", "1e308", "1e-320", "1e999", "nan", "inf", "1/0", "-0"],
    *["4294967296", "9007199254740993", "9" * 20, "9" * 400, "9" * 5000, "٣", "²", "50%", "1,5"],
]
SIGNS = [*"[]{}():;,.-+#&*!|<>'\"%\\/=^_$ \t\n\r\0“”\xa0\u202e\u2028\ufeff\ufffcé♞א"]
EXTREME_BYTES = [b"\0", b"\xff", b"\x7f\xff\xff\xff", b"\xff\xff\xff\xff", b"\0\0\0\0", b"\x80"]


def mutated(data, words, chance, most_repeats=30):
    """Return some bytes after a few random edits, which may insert `words` or repeat a part."""
    for _ in range(chance.choice([1, 1, 1, 2, 2, 4])):
        start = chance.randint(0, len(data))
        stop = start + chance.choice([0, 0, 1, 1, 2, 4, 9])
        match chance.choice(["word", "word", "sign", "number", "bytes", "repeat", "delete", "cut"]):
            case "word":
                patch = chance.choice(words or SIGNS).encode()
            case "sign":
                patch = chance.choice(SIGNS).encode()
            case "number":
                spans = [match.span() for match in re.finditer(rb"\d+", data)]
                start, stop = chance.choice(spans or [(start, stop)])
                patch = chance.choice(NUMBERS).encode()
            case "bytes":
                patch = chance.choice([*EXTREME_BYTES, chance.randbytes(1), chance.randbytes(2)])
                stop = start + len(patch)
            case "repeat":
                patch = data[start:stop] * chance.choice([2, 3, most_repeats])
            case "delete":
                patch = b""
            case "cut":
                patch, stop = b"", len(data)
        data = data[:start] + patch + data[stop:]
    return data


def mutated_plain(value, chance):
    """Return a copy of some plain data, in which one value is changed, repeated or removed."""
    if isinstance(value, dict | list) and value and chance.random() < 0.9:
        copy = value.copy()
        key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
        if chance.random() < 0.9:
            copy[key] = mutated_plain(copy[key], chance)
        elif isinstance(copy, list) and chance.random() < 0.5:
            copy.append(copy[key])
        else:
            del copy[key]
        return copy
    if isinstance(value, bool):
        return not value
    if isinstance(value, int) and chance.random() < 0.7:
        return chance.choice([value - 1, value + 1, value + 32, value * 2, value // 2, 0, 2**57])
    others = [None, True, -1, 0.5, 1e308, float("nan"), 2**70, "", "a", [], {}, [value], [[0]]]
    return chance.choice(others)
