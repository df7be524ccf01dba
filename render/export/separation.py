"""Colour separation: finds how much of each spot ink comes nearest to each colour of a picture.

An ink's coverage runs from 0 (none) to 1 (solid). At coverage a, the ink multiplies the paper by
1 − a × (1 − its colour), on sRGB values. The aim is the least squared error in red, green and blue.

The printed colour is linear in any one ink, so that ink's best coverage, given all the others, is
found with one division. The search starts from the best single ink, so that a colour which one ink
can print is printed with that ink alone. It then alternates coordinate descent with damped
Gauss-Newton steps. Those move all the inks together, which inks of similar colours need.

In this module `targets` is colours × 3, from 0 to 1, and `coverages` is colours × inks.
"""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Sequence

from render.base.colour import Colour
from render.base.lazy import Array, np
from render.draw.pixels import Pixels, to_words

_ITERATIONS = 16
_DAMPING = 1e-4
_COLOURS_AT_ONCE = 50_000
# A squared error up to this is only the rounding to 8 bits, in three channels.
_ROUNDING_ERROR = 3 * (0.6 / 255) ** 2


class Separation:
    """Separates pixels into plates, for one set of inks on one paper.

    Each colour is solved once, when it is first met. It is safe on any thread.
    """

    def __init__(self, inks: Sequence[Colour], paper: Colour) -> None:
        # Inks × 3: the fraction of red, green and blue that each ink absorbs when it is solid.
        self._absorption = 1 - np.array([ink[:3] for ink in inks]) / 255
        self._paper = np.array(paper[:3]) / 255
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

    def _printed(self, coverages: Array) -> Array:
        """Return the colours that these coverages print, as colours × 3."""
        transmitted = 1 - coverages[:, :, None] * self._absorption
        return np.asarray(self._paper * transmitted.prod(axis=1))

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
        squared_slope = np.maximum((slope**2).sum(axis=1), 1e-12)
        best = ((without - targets) * slope).sum(axis=1) / squared_slope
        coverages[:, ink] = best.clip(0, 1)
        return coverages, slope

    def _solve(self, targets: Array) -> Array:
        """Return the coverages that come nearest to each target."""
        inks = range(len(self._absorption))
        bare_paper = np.zeros((len(targets), len(inks)))
        single_inks = np.array([self._optimise_ink(ink, bare_paper, targets)[0] for ink in inks])
        errors = np.array([self._error(single, targets) for single in single_inks])
        coverages: Array = single_inks[errors.argmin(axis=0), np.arange(len(targets))]
        needs_a_mix = np.flatnonzero(errors.min(axis=0) > _ROUNDING_ERROR)
        coverages[needs_a_mix] = self._refine(coverages[needs_a_mix], targets[needs_a_mix])
        return coverages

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
