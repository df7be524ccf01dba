"""Which of a sweep's combinations to draw: those that mean something, differ, or score well."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from render.base.errors import MeaninglessError, RenderError, counted, explained
from render.base.progress import Listener, listener, listening
from render.batch.jobs import Job
from render.scene.scene import Scene
from render.scene.sweep import Axis, at_random, combinations
from render.sim.analysis.complexity import facts_with_complexity
from render.sim.run import Simulation

# Combinations, each with its scene.
Picks = Iterator[tuple[int, Scene]]

_TRIES_A_PICK = 20


class Picker:
    def __init__(
        self, name: str, scene: Scene, axes: Sequence[Axis], variant: Callable[[int], Scene]
    ) -> None:
        self.name = name
        self.sample = scene.sample
        self.axes = axes
        self.variant = variant
        self.left_out = 0
        self.reason: MeaninglessError | None = None

    def picked(self, may_draw: bool) -> Sequence[int]:
        """In rising order. A sample picks again in place of one that is left out."""
        sample = self.sample
        usual = combinations(self.axes, sample)
        is_distinct = sample and sample.distinct and may_draw
        paths = (path for axis in self.axes for path in axis.paths)
        if not (is_distinct or any("simulation" in path for path in paths)):
            return usual
        order = at_random(self.axes, sample.seed) if sample else iter(usual)
        picks = self._meaningful(islice(order, _TRIES_A_PICK * len(usual)))
        if is_distinct:
            picks = _distinct(picks, len(usual))
        picked = []
        for combination, _ in islice(picks, len(usual)):
            picked.append(combination)
            listener().progress("picking", len(picked), len(usual))
        if self.reason and not picked:
            raise self.reason
        if self.reason:
            count = counted(self.left_out, "combination")
            listener().note(f"{self.name}: left out {count} with no meaning: {self.reason.cause}")
        return sorted(picked)

    def _meaningful(self, order: Iterator[int]) -> Picks:
        for combination in order:
            try:
                yield combination, self.variant(combination)
            except MeaninglessError as error:
                self.left_out += 1
                self.reason = error


def _distinct(picks: Picks, count: int) -> Picks:
    """Each pick is drawn small, and passed over if it looks like an earlier one."""
    from render.engine.fingerprint import SeenFingerprints, delivery, fingerprint_of
    from render.engine.scene import SceneRenderer

    looks = SeenFingerprints()
    found = 0
    renderer = None
    for combination, scene in picks:
        renderer = renderer.for_edited(scene) if renderer else SceneRenderer(scene)
        if looks.duplicate_of(combination, fingerprint_of(renderer), delivery(scene)) is None:
            found += 1
            yield combination, scene
    listener().warn(
        f"only {found} variants that look different were found, of the {count} asked for: "
        "sweep more values"
    )


def scores_of(picked: Sequence[int], job_of: Callable[[int], Job], fact: str) -> dict[int, float]:
    """Each is played. One that cannot be has no score, and fails again if it is drawn."""
    known: dict[Simulation, float] = {}
    scores = {}
    for done, combination in enumerate(picked):
        listener().progress("searching", done, len(picked))
        job = job_of(combination)
        simulation = job.scene.main_simulation
        try:
            if simulation not in known:
                with explained(), listening(Listener()):
                    run = simulation.run()
                    known[simulation] = facts_with_complexity(run, [fact], run.steps)[fact]
            scores[combination] = known[simulation]
        except RenderError as error:
            listener().warn(f"{job.name} comes last, since it cannot be played: {error.cause}")
    return scores
