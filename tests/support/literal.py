"""Each rule written as slowly and plainly as its definition. Shares no code with the product."""

from collections import Counter
from functools import cache
from itertools import count, pairwise, product

LEAPERS = {
    "wazir": [(0, 1)],
    "ferz": [(1, 1)],
    "dabbaba": [(0, 2)],
    "knight": [(1, 2)],
    "alfil": [(2, 2)],
    "dromedary": [(0, 3)],
    "camel": [(1, 3)],
    "zebra": [(2, 3)],
    "giraffe": [(1, 4)],
    "antelope": [(3, 4)],
    "king": [(0, 1), (1, 1)],
}
RIDERS = {"rook": [(0, 1)], "bishop": [(1, 1)], "queen": [(0, 1), (1, 1)], "nightrider": [(1, 2)]}


def spiral():
    """Right, up, left, down, in runs of 1, 1, 2, 2, 3, 3 ..."""
    x, y, dx, dy = 0, 0, 1, 0
    for run in count(2):
        for _ in range(run // 2):
            yield x, y
            x, y = x + dx, y + dy
        dx, dy = -dy, dx


def diamond():
    """Rings of equal |x| + |y|, counter-clockwise from (1, 1 - r)."""
    yield 0, 0
    for r in count(1):
        yield from ((i, i - r) for i in range(1, r + 1))
        yield from ((r - i, i) for i in range(1, r + 1))
        yield from ((-i, r - i) for i in range(1, r + 1))
        yield from ((i - r, -i) for i in range(1, r + 1))


def diagonal():
    """Antidiagonal d runs (d, 0), (d - 1, -1), ..., (0, -d)."""
    for d in count():
        yield from ((d - i, -i) for i in range(d + 1))


def hexagonal():
    """Ring r runs counter-clockwise from (r, 1 - r) to (r, -r)."""
    yield 0, 0
    for r in count(1):
        a, b = r, -r
        for da, db in [(0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1), (1, 0)]:
            for _ in range(r):
                a, b = a + da, b + db
                yield a, b


def hilbert():
    """Each square is four copies of the one before, and ends in a corner that is on an axis."""
    curve = [(0, 0)]
    yield 0, 0
    for level in count():
        n = 2**level
        # On odd levels the curve so far ends at the top left, and otherwise at the bottom right.
        flip = (lambda x, y: (y, x)) if level % 2 else (lambda x, y: (x, y))
        old = [flip(*cell) for cell in curve]
        new = [(n + y, x) for x, y in old] + [(n + y, n + x) for x, y in old]
        new += [(n - 1 - x, 2 * n - 1 - y) for x, y in old]
        curve += [flip(*cell) for cell in new]
        yield from curve[n * n :]


class Numbering:
    """Counts along the board as far as it is asked to."""

    def __init__(self, kind):
        self.kind, self.cells, self.indices = kind, [], {}
        orders = {"spiral": spiral, "diamond": diamond, "diagonal": diagonal, "hex": hexagonal}
        self.rest = {**orders, "hilbert": hilbert}[kind]()

    def cell(self, index):
        """The cell at an index along the numbering, counting from 0."""
        while len(self.cells) <= index:
            self.cells.append(next(self.rest))
            self.indices[self.cells[-1]] = len(self.cells) - 1
        return self.cells[index]

    def index(self, cell):
        """A cell's index along the numbering, counting from 0."""
        while cell not in self.indices:
            self.cell(len(self.cells))
        return self.indices[cell]

    def holds(self, cell, size):
        """Whether a cell is on the board."""
        x, y = cell
        if self.kind == "diagonal":
            return x >= 0 and y <= 0 and (size is None or max(x, -y) < size)
        if self.kind == "hilbert":
            return x >= 0 and y >= 0 and (size is None or max(x, y) < size)
        if size and size % 2 == 0:
            return 1 - size // 2 <= min(cell) and max(cell) <= size // 2
        return size is None or distance("chebyshev", self.kind, cell) <= size // 2

    def within(self, size):
        """The indices of all the cells on a board of this size."""
        span = range(-size, size + 1)
        return {self.index((x, y)) for x in span for y in span if self.holds((x, y), size)}


numbering = cache(Numbering)


class BoardWhere:
    """Any numbering, less the squares on which `where` is false. Labels count from 1.

    `where` is Python. `data` maps labels to values, and `random` maps a cell to its number.
    """

    def __init__(self, kind, where, data=None, random=None):
        self.kind, self.where, self.data, self.random = kind, where, data, random
        self.cell, self.index = numbering(kind).cell, numbering(kind).index

    def holds(self, cell, size):
        """Whether a cell is on the board."""
        if not numbering(self.kind).holds(cell, size):
            return False
        known = position_names(self.kind, cell) | {"label": self.index(cell) + 1}
        if "data" in self.where:
            if known["label"] not in self.data:
                return False
            known["data"] = self.data[known["label"]]
        if "random" in self.where:
            known["random"] = self.random(cell)
        return bool(eval(self.where, known))


class CustomBoard:
    """A board whose `label` and `where` are Python. An index is a label less 1, so it has gaps."""

    def __init__(self, label, where, size):
        self.label, self.where = label, where
        cells = [cell for cell in product(range(-size, size), repeat=2) if self.holds(cell, size)]
        self.cell = {self.index(cell): cell for cell in cells}.get
        self.labels = sorted(self.index(cell) + 1 for cell in cells)

    def index(self, cell):
        """A cell's label, less 1."""
        return eval(self.label, position_names("spiral", cell)) - 1

    def holds(self, cell, size):
        """Whether a cell is on the board."""
        is_inside = numbering("spiral").holds(cell, size)
        return is_inside and bool(eval(self.where, position_names("spiral", cell)))


def position_names(kind, cell):
    """The names that every formula of a board can read."""
    return {
        "x": cell[0],
        "y": cell[1],
        "manhattan": distance("manhattan", kind, cell),
        "euclidean": distance("euclidean", kind, cell) ** 0.5,
        "chebyshev": distance("chebyshev", kind, cell),
    }


def distance(rule, kind, cell):
    """Euclidean is squared. On hexagons the other two both count steps."""
    x, y = cell
    if rule == "euclidean":
        return x * x + y * y + (x * y if kind == "hex" else 0)
    if kind == "hex":
        return (abs(x) + abs(y) + abs(x + y)) // 2
    return abs(x) + abs(y) if rule == "manhattan" else max(abs(x), abs(y))


def phase(piece, turn):
    """What a piece is after it has had this many turns."""
    return piece["cycle"][turn % len(piece["cycle"])] if "cycle" in piece else piece


def crosses(first, second):
    """Whether two segments cross inside both: each has its ends on both sides of the other."""

    def straddles(ends, line):
        (x, y), (to_x, to_y) = line
        one, other = ((to_x - x) * (b - y) - (to_y - y) * (a - x) for a, b in ends)
        return one * other < 0

    return straddles(first, second) and straddles(second, first)


def moves(piece, kind, table):
    """A piece's exact moves, or else its leaps or rides with their turns and mirror images."""
    if "moves" in piece:
        return set() if table is RIDERS else set(map(tuple, piece["moves"]))
    found = set()
    for part in piece:
        typed_leap = [] if table is RIDERS else [part]
        for a, b in table.get(part, []) if isinstance(part, str) else typed_leap:
            for _ in range(6):
                a, b = (-b, a + b) if kind == "hex" else (-b, a)
                found |= {(a, b), (b, a)}
    return found


def walk(kind, size, piece, start, choose, backtrack, limit, board=None):
    """Move to the best unvisited square until there is none. Also tells if it was cut off."""
    board = board or numbering(kind)

    def rank(cell):
        if choose == "lowest":
            return board.index(cell)
        return distance(choose, kind, cell), distance("euclidean", kind, cell), board.index(cell)

    path = [board.cell(start)]
    visited, way = set(path), list(path)
    while True:
        x, y = path[-1]
        leaps = moves(phase(piece, len(path) - 1), kind, LEAPERS)
        free = [
            c
            for c in ((x + a, y + b) for a, b in leaps)
            if board.holds(c, size) and c not in visited
        ]
        if not free and not (backtrack and len(way) > 1):
            return path, False
        if len(path) - 1 == limit:
            return path, True
        if free:
            way.append(min(free, key=rank))
            visited.add(way[-1])
        else:
            way.pop()
        path.append(way[-1])


def offered(kind, walker, here, is_free, is_open):
    """The squares that a walker may choose from, and its single leaps."""
    piece, reach = walker["piece"], walker["reach"]
    leaps, rides = moves(piece, kind, LEAPERS), moves(piece, kind, RIDERS)
    if "anywhere" in piece:
        around = product(range(-reach, reach + 1), repeat=2)
        leaps |= {leap for leap in around if 0 < distance("chebyshev", kind, leap) <= reach}
    x, y = here
    found = [
        c for c in ((x + a, y + b) for a, b in leaps) if is_free(c) and is_open(c, leaps | rides)
    ]
    for a, b in rides:
        for cell in ((x + n * a, y + n * b) for n in range(1, reach + 1)):
            if is_free(cell) and is_open(cell, leaps | rides):
                found.append(cell)
                if not walker["jump"]:
                    break
            elif not is_free(cell) and not walker["jump"]:
                break
    return found, leaps | rides


def ruled_walk(kind, size, walkers, visits, blocked, backtrack, limit, data, board=None):
    """Labels count from 1. A walker's allow and ranks are Python, over the contract's names.

    Gives (label, walker) for each row.
    """
    board = board or numbering(kind)
    routes = [[board.cell(walker["start"] - 1)] for walker in walkers]
    rows = [(walker["start"], number) for number, walker in enumerate(walkers)]
    times = Counter(route[0] for route in routes)
    way = list(routes[0])
    counts_crossings = "crosses" in str(walkers)

    def is_free(cell):
        return (
            board.holds(cell, size)
            and times[cell] < visits
            and board.index(cell) + 1 not in blocked
        )

    def names(cell, leaps, route):
        (x, y), (here_x, here_y), (was_x, was_y) = cell, route[-1], route[-2:][0]
        near = [(x + a, y + b) for a, b in leaps]
        made = (move for each in routes for move in pairwise(each))
        return {
            "label": board.index(cell) + 1, "x": x, "y": y, "step": len(rows),
            "manhattan": distance("manhattan", kind, cell),
            "euclidean": distance("euclidean", kind, cell) ** 0.5,
            "chebyshev": distance("chebyshev", kind, cell),
            "times": times[cell], "times_at": lambda x, y: times[x, y],
            "crosses": counts_crossings and sum(crosses((route[-1], cell), m) for m in made),
            "seen": sum(times[other] > 0 for other in near),
            "exits": sum(map(is_free, near)),
            "here": board.index(route[-1]) + 1, "dx": x - here_x, "dy": y - here_y,
            "last_dx": here_x - was_x, "last_dy": here_y - was_y,
            "data": data.get(board.index(cell) + 1),
        }  # fmt: skip

    def best(walker, route):
        piece = walker["piece"]
        next_leaps = "cycle" in piece and moves(phase(piece, len(route)), kind, LEAPERS)

        def is_open(cell, leaps):
            known = names(cell, next_leaps or leaps, route)
            if known["data"] is None and "data" in str([walker["allow"], walker["rank"]]):
                return False
            return eval(walker["allow"], known)

        def order(cell):
            ranks = [eval(text, names(cell, next_leaps or leaps, route)) for text in walker["rank"]]
            if walker["choose"] != "lowest":
                ranks += [distance(walker["choose"], kind, cell), distance("euclidean", kind, cell)]
            return *ranks, board.index(cell)

        now = {**walker, "piece": phase(piece, len(route) - 1)}
        cells, leaps = offered(kind, now, route[-1], is_free, is_open)
        return min(cells, key=order, default=None)

    moving = list(range(len(walkers)))
    while moving and len(rows) - len(walkers) < limit:
        number = moving.pop(0)
        if cell := best(walkers[number], routes[number]):
            times[cell] += 1
            way.append(cell)
        elif backtrack and len(way) > 1:
            way.pop()
            cell = way[-1]
        else:
            continue
        routes[number].append(cell)
        rows.append((board.index(cell) + 1, number))
        moving.append(number)
    return rows


def factions(kind, sides, size=None, window=None, limit=None):
    """In turn, take the lowest free square that no avoided faction attacks.

    `sides` holds (piece, avoided). Gives (index, faction) for each piece that is kept, in order.
    """
    board, placed, taken = numbering(kind), [], set()
    leaps = [moves(piece, kind, LEAPERS) for piece, _ in sides]
    rides = [moves(piece, kind, RIDERS) for piece, _ in sides]
    placed_by = [set() for _ in sides]
    kept = board.within(size or window) if size or window else None
    last = max(kept) if kept else float("inf")

    def attacks(faction, x, y):
        return any((x + a, y + b) in placed_by[faction] for a, b in leaps[faction]) or any(
            (x - px) * b == (y - py) * a for a, b in rides[faction] for px, py in placed_by[faction]
        )

    # A square that is closed to a faction stays closed, so each search resumes where it left off.
    lowest = [0] * len(sides)
    while min(lowest) <= last and len(placed) != limit:
        for faction, (_, avoided) in enumerate(sides):
            while not size or lowest[faction] <= last:
                cell = board.cell(lowest[faction])
                is_free = cell not in taken and board.holds(cell, size)
                if is_free and not any(attacks(other, *cell) for other in avoided):
                    if len(placed) != limit:
                        placed.append((lowest[faction], faction))
                        taken.add(cell)
                        placed_by[faction].add(cell)
                    break
                lowest[faction] += 1
    return [(index, faction) for index, faction in placed if kept is None or index in kept]


def colouring(cells, leaps, rides=()):
    """Give each cell in turn the least number that is on no earlier cell that it attacks."""
    across = 2 * max(abs(coordinate) for cell in cells for coordinate in cell)
    attacks = {*leaps, *((n * dx, n * dy) for dx, dy in rides for n in range(1, across + 1))}
    values = {}
    for x, y in cells:
        seen = {values.get((x + dx, y + dy)) for dx, dy in attacks}
        values[x, y] = next(value for value in count() if value not in seen)
    return values


def patches(owners, kind):
    """From {cell: owner}, each cell's patch, as the set of its cells."""
    sides = moves(["wazir"], kind, LEAPERS)
    found = {}
    for first in owners:
        if first in found:
            continue
        patch, frontier = {first}, [first]
        for x, y in frontier:
            for near in {(x + dx, y + dy) for dx, dy in sides} - patch:
                if near in owners and owners[near] == owners[first]:
                    patch.add(near)
                    frontier.append(near)
        found |= dict.fromkeys(patch, patch)
    return found
