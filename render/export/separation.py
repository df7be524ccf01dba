"""Colour separation: finds how much of each spot ink comes nearest to each colour of a picture.

An ink's coverage runs from 0 (none) to 1 (solid). At coverage a, the ink multiplies what is under
it by 1 − a × (1 − its colour), on sRGB values. A picture can show ink on paper in two ways, and
each has its `_InkModel`. With `blend: multiply` the paper tints the ink. With the normal blend the
ink hides the paper, as screen-printing ink does on dark stock. The aim is the least squared error
in red, green and blue.

The printed colour is linear in any one ink, so that ink's best coverage, given all the others, is
found with one division. A colour is first tried, under both models, as a tint of one ink over
solid areas of up to two others. That accounts for every mark in an ink's colour, with its soft
edges and its overprints. For any other colour, the search starts from the best single ink. It
alternates coordinate descent with damped Gauss-Newton steps. Those move all the inks together,
which inks of similar colours need.

In this module `targets` is colours × 3, from 0 to 1, and `coverages` is colours × inks.
"""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Iterator, Sequence
from itertools import combinations

from render.base.colour import LUMINANCE_WEIGHTS, WHITE, Colour
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.pixels import Pixels, to_words

_ITERATIONS = 16
_DAMPING = 1e-4
_COLOURS_AT_ONCE = 50_000
# A squared error up to this is only the rounding to 8 bits, in three channels.
_ROUNDING_ERROR = 3 * (0.8 / 255) ** 2
# The most solid inks that a tint is tried over.
_MOST_SOLIDS = 2


class _Tints(NamedTuple):
    """The colours that one ink prints, from none to solid, over some solid inks or bare paper."""

    ink: int
    # The coverage of every ink where the tints start.
    under: Array
    # The printed colours at the two ends.
    start: Array
    end: Array

    def nearest(self, targets: Array) -> tuple[Array, Array]:
        """Return the ink's best coverage for each target, and the squared error that remains."""
        change = self.end - self.start
        offsets = targets - self.start
        coverage = (offsets @ change / max(change @ change, 1e-12)).clip(0, 1)
        errors = ((offsets - coverage[:, None] * change) ** 2).sum(axis=1)
        # Rounding must not turn a solid into a screen of 99%.
        is_solid = ((targets - self.end) ** 2).sum(axis=1) <= _ROUNDING_ERROR
        coverage[is_solid & (coverage > 0.5)] = 1
        return coverage, errors


class Separation:
    """Separates pixels into plates, for one set of inks on one paper.

    Each colour is solved once, when it is first met. It is safe on any thread.
    """

    def __init__(self, inks: Sequence[Colour], paper: Colour) -> None:
        every_ink = range(len(inks))
        # An ink that is lighter than the paper can be seen only if it hides the paper.
        darker = [ink for ink in every_ink if _lightness(inks[ink]) <= _lightness(paper)]
        transparent = _InkModel(inks, paper, hides_paper=False)
        opaque = _InkModel(inks, paper, hides_paper=True)
        self._model = transparent if len(darker) == len(inks) else opaque
        # The tints to try: those on bare paper, then those over one solid ink, and so on.
        self._tints = [list(opaque.tints(every_ink, solids)) for solids in range(_MOST_SOLIDS + 1)]
        if paper != WHITE:  # On white, the two models are the same.
            for solids, tints in enumerate(self._tints):
                tints += transparent.tints(darker, solids)
        # These two tables are indexed by a 24-bit colour.
        self._greys = np.zeros((len(inks), 2**24), np.uint8)
        self._is_solved = np.zeros(2**24, bool)
        self._lock = allocate_lock()

    def plate(self, ink: int, pixels: Pixels) -> Array:
        """Return the plate of the ink with this index: rows × columns, from 0 (solid) to 255."""
        colours = to_words(pixels) & 0xFFFFFF
        with self._lock:
            unsolved = np.unique(colours[~self._is_solved[colours]])
            for start in range(0, len(unsolved), _COLOURS_AT_ONCE):
                batch = unsolved[start : start + _COLOURS_AT_ONCE]
                rgb = (batch[:, None] >> np.array([16, 8, 0])) & 255
                self._greys[:, batch] = np.rint(255 * (1 - self._solve(rgb / 255))).T
            self._is_solved[unsolved] = True
        return np.asarray(self._greys[ink][colours])

    def _solve(self, targets: Array) -> Array:
        """Return the coverages for each target, with as few inks as can print it."""
        coverages = np.zeros((len(targets), len(self._greys)))
        unsolved = np.arange(len(targets))
        for candidates in self._tints:
            remaining = targets[unsolved]
            least_errors = np.full(len(unsolved), _ROUNDING_ERROR)
            for tints in candidates:
                coverage, errors = tints.nearest(remaining)
                is_better = errors < least_errors
                least_errors[is_better] = errors[is_better]
                coverages[unsolved[is_better]] = tints.under
                coverages[unsolved[is_better], tints.ink] = coverage[is_better]
            unsolved = unsolved[least_errors == _ROUNDING_ERROR]
        coverages[unsolved] = self._model.nearest_mix(targets[unsolved])
        return coverages


def _lightness(colour: Colour) -> float:
    return float(np.dot(colour[:3], LUMINANCE_WEIGHTS))


class _InkModel:
    """Predicts the colour that inks print on a paper, and searches for the inks of a colour.

    If they hide the paper, it shows only in the fraction of the area that no ink covers.
    """

    def __init__(self, inks: Sequence[Colour], paper: Colour, hides_paper: bool) -> None:
        # Inks × 3: the fraction of red, green and blue that each ink absorbs when it is solid.
        self._absorption = 1 - np.array([ink[:3] for ink in inks]) / 255
        self._paper = np.array(paper[:3]) / 255
        self._hides_paper = hides_paper

    def tints(self, inks: Sequence[int], solids: int) -> Iterator[_Tints]:
        """Yield the tints of each of `inks`, over each choice of `solids` others among them."""
        for ink in inks:
            for others in combinations([other for other in inks if other != ink], solids):
                ends = np.zeros((2, len(self._absorption)))
                ends[:, list(others)] = 1
                ends[1, ink] = 1
                yield _Tints(ink, ends[0], *self._printed(ends))

    def _printed(self, coverages: Array) -> Array:
        """Return the colours that these coverages print, as colours × 3."""
        transmitted = (1 - coverages[:, :, None] * self._absorption).prod(axis=1)
        if not self._hides_paper:
            return np.asarray(self._paper * transmitted)
        bare = (1 - coverages).prod(axis=1, keepdims=True)
        return np.asarray(transmitted - bare * (1 - self._paper))

    def _error(self, coverages: Array, targets: Array) -> Array:
        """Return the squared distance of each printed colour from its target."""
        return np.asarray(((self._printed(coverages) - targets) ** 2).sum(axis=1))

    def _optimise_ink(self, ink: int, coverages: Array, targets: Array) -> tuple[Array, Array]:
        """Set one ink to its best coverage, with the other inks held still.

        Return the new coverages, and the slope: how fast each channel darkens as that ink grows.
        """
        coverages = coverages.copy()
        coverages[:, ink] = 0
        without = self._printed(coverages)
        slope = without * self._absorption[ink]
        if self._hides_paper:
            bare = (1 - coverages).prod(axis=1, keepdims=True)
            slope -= bare * (1 - self._paper) * (1 - self._absorption[ink])
        squared_slope = np.maximum((slope**2).sum(axis=1), 1e-12)
        best = ((without - targets) * slope).sum(axis=1) / squared_slope
        coverages[:, ink] = best.clip(0, 1)
        return coverages, slope

    def nearest_mix(self, targets: Array) -> Array:
        """Return the coverages that come nearest to each target."""
        inks = range(len(self._absorption))
        bare_paper = np.zeros((len(targets), len(inks)))
        single_inks = np.array([self._optimise_ink(ink, bare_paper, targets)[0] for ink in inks])
        errors = np.array([self._error(single, targets) for single in single_inks])
        coverages: Array = single_inks[errors.argmin(axis=0), np.arange(len(targets))]
        return self._refine(coverages, targets)

    def _refine(self, coverages: Array, targets: Array) -> Array:
        """Improve coverages by mixing inks. A Gauss-Newton step is kept only where it helps."""
        inks = range(len(self._absorption))
        for _ in range(_ITERATIONS):
            trial = self._gauss_newton_step(coverages, targets)
            for ink in inks:
                trial, _ = self._optimise_ink(ink, trial, targets)
                coverages, _ = self._optimise_ink(ink, coverages, targets)
            is_better = self._error(trial, targets) < self._error(coverages, targets)
            coverages[is_better] = trial[is_better]
        return coverages

    def _gauss_newton_step(self, coverages: Array, targets: Array) -> Array:
        """Return the coverages after one damped step that moves all the inks together."""
        inks = range(len(self._absorption))
        slopes = np.stack([self._optimise_ink(ink, coverages, targets)[1] for ink in inks], axis=1)
        residuals = self._printed(coverages) - targets
        descent = (slopes @ residuals[..., None])[..., 0]
        # An ink that is pressing against its limit takes no part in the step.
        is_at_limit = ((coverages <= 0) & (descent < 0)) | ((coverages >= 1) & (descent > 0))
        slopes[is_at_limit] = 0
        descent[is_at_limit] = 0
        curvature = slopes @ slopes.swapaxes(1, 2) + _DAMPING * np.eye(len(inks))
        step = np.linalg.solve(curvature, descent[..., None])[..., 0]
        return np.asarray((coverages + step).clip(0, 1))
