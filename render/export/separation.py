"""How much of each ink comes nearest to a colour.

An ink at coverage a multiplies the paper by 1 − a × (1 − its colour), on sRGB values. That is
linear in each ink alone, so the best coverage of one, given the rest, is a division. The search
starts from the best single ink, so that a colour which one ink can print is printed by just that
one. Damped Gauss-Newton steps then move all the inks together, which inks of like colours need.
"""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Sequence

from render.base.colour import Colour
from render.base.lazy import Array, np
from render.draw.pixels import Pixels, to_words

_STEPS = 16
_DAMPING = 1e-4
_BATCH = 50_000


class Separation:
    """Each colour is solved once, when it is first met."""

    def __init__(self, inks: Sequence[Colour], paper: Colour) -> None:
        self.absorbed = 1 - np.array([ink[:3] for ink in inks]) / 255
        self.paper = np.array(paper[:3]) / 255
        self._greys = np.zeros((len(inks), 2**24), np.uint8)
        self._known = np.zeros(2**24, bool)
        self._lock = allocate_lock()

    def plate(self, ink: int, pixels: Pixels) -> Array:
        """0 is full ink, and 255 none."""
        colours = to_words(pixels) & 0xFFFFFF
        with self._lock:
            new = np.unique(colours[~self._known[colours]])
            for start in range(0, len(new), _BATCH):
                batch = new[start : start + _BATCH]
                targets = (batch[:, None] >> np.array([16, 8, 0]) & 255) / 255
                self._greys[:, batch] = np.rint(255 * (1 - self._coverages(targets))).T
            self._known[new] = True
        return np.asarray(self._greys[ink][colours])

    def _printed(self, coverages: Array) -> Array:
        return np.asarray(self.paper * (1 - coverages[:, :, None] * self.absorbed).prod(axis=1))

    def _error(self, coverages: Array, targets: Array) -> Array:
        return np.asarray(((self._printed(coverages) - targets) ** 2).sum(axis=1))

    def _best_of(self, ink: int, coverages: Array, targets: Array) -> tuple[Array, Array]:
        """The coverages with that ink at its best, and how the print darkens as it grows."""
        coverages = coverages.copy()
        coverages[:, ink] = 0
        without = self._printed(coverages)
        slope = without * self.absorbed[ink]
        best = ((without - targets) * slope).sum(axis=1) / np.maximum((slope**2).sum(axis=1), 1e-12)
        coverages[:, ink] = best.clip(0, 1)
        return coverages, slope

    def _coverages(self, targets: Array) -> Array:
        inks = range(len(self.absorbed))
        bare = np.zeros((len(targets), len(inks)))
        singles = np.array([self._best_of(ink, bare, targets)[0] for ink in inks])
        errors = np.array([self._error(single, targets) for single in singles])
        coverages: Array = singles[errors.argmin(axis=0), np.arange(len(targets))]
        # What is within rounding of one ink is left to it.
        unsettled = np.flatnonzero(errors.min(axis=0) > 3 * (0.6 / 255) ** 2)
        coverages[unsettled] = self._refined(coverages[unsettled], targets[unsettled])
        return coverages

    def _refined(self, coverages: Array, targets: Array) -> Array:
        inks = range(len(self.absorbed))
        for _ in range(_STEPS):
            slopes = np.stack([self._best_of(ink, coverages, targets)[1] for ink in inks], axis=1)
            wanted = (slopes @ (self._printed(coverages) - targets)[..., None])[..., 0]
            is_stuck = ((coverages <= 0) & (wanted < 0)) | ((coverages >= 1) & (wanted > 0))
            slopes[is_stuck] = wanted[is_stuck] = 0
            curvature = slopes @ slopes.swapaxes(1, 2) + _DAMPING * np.eye(len(inks))
            trial = (coverages + np.linalg.solve(curvature, wanted[..., None])[..., 0]).clip(0, 1)
            for ink in inks:
                trial, _ = self._best_of(ink, trial, targets)
                coverages, _ = self._best_of(ink, coverages, targets)
            is_better = self._error(trial, targets) < self._error(coverages, targets)
            coverages[is_better] = trial[is_better]
        return coverages
