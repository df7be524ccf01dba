"""What a good programmer would write without render. Imports nothing from it."""

import colorsys
import math
from collections import defaultdict
from itertools import pairwise, product

KNIGHT = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]
BACKGROUND = (0x0B / 255, 0x0D / 255, 0x17 / 255)


def label(x, y):
    """On the spiral, from 0."""
    ring = max(abs(x), abs(y))
    last = 4 * ring * (ring + 1)
    if y == -ring:
        return last - ring + x
    if x == -ring:
        return last - 3 * ring - y
    if y == ring:
        return last - 5 * ring - x
    return last - 7 * ring + y


def queens_in_python(size):
    """The colouring by queens, with a set of values for each line. Returns the highest value."""
    span = range(-(size // 2), size // 2 + 1)
    on_line = defaultdict(set)
    for x, y in sorted(product(span, span), key=lambda square: label(*square)):
        row, column, up, down = (on_line[line] for line in enumerate((y, x, x - y, x + y)))
        value = 0
        while value in row or value in column or value in up or value in down:
            value += 1
        for values in (row, column, up, down):
            values.add(value)
    return max(map(max, on_line.values()))


def by_manhattan(x, y):
    return abs(x) + abs(y), x * x + y * y, label(x, y)


def walk(rank=label, limit=10**7):
    path, visited = [(0, 0)], {(0, 0)}
    x = y = 0
    while len(path) <= limit:
        free = [(x + a, y + b) for a, b in KNIGHT if (x + a, y + b) not in visited]
        if not free:
            break
        x, y = square = min(free, key=lambda square: rank(*square))
        path.append(square)
        visited.add(square)
    return path


def walk_by_seen():
    """OEIS A329520: the fewest visited neighbours, with up to four counting alike."""
    visited = {(0, 0)}
    x = y = 0

    def rank(square):
        x, y = square
        return max(4, sum((x + a, y + b) in visited for a, b in KNIGHT)), label(x, y)

    while free := [(x + a, y + b) for a, b in KNIGHT if (x + a, y + b) not in visited]:
        x, y = square = min(free, key=rank)
        visited.add(square)
    return len(visited) - 1


def red_black_in_python(size):
    half = size // 2
    span = range(-half, half + 1)
    squares = sorted(((x, y) for x in span for y in span), key=lambda square: label(*square))
    closed, cursors, placed = [set(), set()], [0, 0], 0
    while min(cursors) < len(squares):
        for faction in (0, 1):
            while cursors[faction] < len(squares) and squares[cursors[faction]] in closed[faction]:
                cursors[faction] += 1
            if cursors[faction] < len(squares):
                x, y = square = squares[cursors[faction]]
                closed[1 - faction].add(square)
                closed[1 - faction].update([(x + a, y + b) for a, b in KNIGHT])
                cursors[faction] += 1
                placed += 1
    return placed


def red_black_on_a_grid(grid, leaps, cursors):
    """For numba. A byte for each square: bits 0 and 1 close it to a side, 2 and 3 own it."""
    half, placed = len(grid) // 2 - 2, 0
    while cursors[0, 0] <= half or cursors[1, 0] <= half:
        for faction in range(2):
            x, y = cursors[faction, 0], cursors[faction, 1]
            while x <= half and grid[y + half + 2, x + half + 2] >> faction & 1:
                if x > y >= 1 - x:
                    y += 1
                elif y > 0 and -y < x <= y:
                    x -= 1
                elif x < 0 and x < y <= -x:
                    y -= 1
                else:
                    x += 1
            cursors[faction, 0], cursors[faction, 1] = x, y
            if x <= half:
                grid[y + half + 2, x + half + 2] |= 3 | 4 << faction
                for leap in range(8):
                    grid[y + half + 2 + leaps[leap, 1], x + half + 2 + leaps[leap, 0]] |= (
                        2 >> faction
                    )
                placed += 1
    return placed


def framing(path):
    """The middle of the path, and the cells across a picture with a 10% margin."""
    xs, ys = zip(*path, strict=True)
    span = (max(max(xs) - min(xs), max(ys) - min(ys)) + 1) / 0.8
    return (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2, span


def cairo_frame(path, view, size):
    import cairo

    surface = cairo.ImageSurface(cairo.FORMAT_RGB24, size, size)
    context = cairo.Context(surface)
    context.set_source_rgb(*BACKGROUND)
    context.paint()
    middle_x, middle_y, span = view
    context.translate(size / 2, size / 2)
    context.scale(size / span, -size / span)
    context.translate(-middle_x, -middle_y)
    context.set_line_width(0.28)
    context.set_line_cap(cairo.LINE_CAP_ROUND)
    for (x, y), end in pairwise(path):
        hue = 0.35 + 0.3 * math.sin(3 * math.pi * (abs(x) + abs(y)) / 55)
        context.set_source_rgb(*colorsys.hsv_to_rgb(hue, 1, 1))
        context.move_to(x, y)
        context.line_to(*end)
        context.stroke()
    return surface


def matplotlib_figure(size):
    """The wavy path as a LineCollection, with a function that recolours it."""
    import matplotlib

    matplotlib.use("Agg")
    import numpy as np
    from matplotlib import pyplot
    from matplotlib.collections import LineCollection
    from matplotlib.colors import hsv_to_rgb

    path = walk()
    (middle_x, middle_y, span), points = framing(path), np.array(path)
    figure = pyplot.figure(figsize=(size / 72, size / 72), dpi=72, facecolor=BACKGROUND)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(middle_x - span / 2, middle_x + span / 2))
    axes.set(ylim=(middle_y - span / 2, middle_y + span / 2))
    axes.set_axis_off()
    segments = np.stack([points[:-1], points[1:]], axis=1)
    lines = axes.add_collection(LineCollection(segments, capstyle="round"))

    def style(phase, width=0.28):
        hue = 0.35 + 0.3 * np.sin(
            math.tau * phase + 3 * np.pi * np.abs(points[:-1]).sum(axis=1) / 55
        )
        lines.set(
            color=hsv_to_rgb(np.c_[hue, np.ones((len(hue), 2))]), linewidth=width * size / span
        )

    return figure, style


def matplotlib_film(file, size, fps):
    import imageio_ffmpeg
    from matplotlib import animation, rcParams

    figure, style = matplotlib_figure(size)
    rcParams["animation.ffmpeg_path"] = imageio_ffmpeg.get_ffmpeg_exe()
    writer = animation.FFMpegWriter(fps)
    with writer.saving(figure, file, 72):
        for frame in range(6 * fps):
            style(frame / (6 * fps))
            writer.grab_frame()


def matplotlib_sweep(folder, widths, phases):
    figure, style = matplotlib_figure(1080)
    from matplotlib import pyplot

    sheet, cells = pyplot.subplots(len(widths), len(phases), figsize=(31, 23), layout="tight")
    for row, width in zip(cells, widths, strict=True):
        for cell, phase in zip(row, phases, strict=True):
            style(phase, width)
            figure.savefig(name := f"{folder}/width={width}_phase={phase}.png")
            cell.imshow(pyplot.imread(name))
            cell.set_title(f"width {width}, phase {phase}")
            cell.set_axis_off()
    sheet.savefig(f"{folder}/sheet.png", dpi=100)
