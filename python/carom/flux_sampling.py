"""Forward flux sampling: the rate of an event that is too rare to wait for."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from carom import _arrays
from carom._arguments import PathLike
from carom._arrays import Floats
from carom._calls import warn
from carom._progress import ProgressLike
from carom._walks import Name, OrderLike, Outcome, Particles, Study, Walk, positive_number, whole_number
from carom.errors import InputError, RunError
from carom.simulation import Simulation

NOISY_KEYS = ("thermostat", "brownian", "langevin", "white_noise", "wall_temperature", "barostat", "swap")


@dataclass(frozen=True)
class Rate:
    """What `forward_flux` found, with K interfaces. The errors are from the scatter of its R repeats."""

    rate: float
    """Of passages from the basin to the last interface, in unit time and in the whole box."""
    error: float
    interfaces: Floats
    rates: Floats
    """(K,), the same for each interface. The first is the flux out of the basin."""
    rate_errors: Floats
    probabilities: Floats
    """(K - 1,), the share of the trials from each interface that reached the next."""
    repeats: Floats
    """(R,), the rate that each repeat gave."""


@dataclass
class _Repeat:
    """One whole calculation. A walk's name is (repeat, level, number), and level k ends at interface k."""

    study: Study
    index: int
    starts: list[Particles]
    basin: float
    interfaces: Floats
    flux_steps: int
    trials: int
    level: int = 0

    def __post_init__(self) -> None:
        # Where the level before ended, with the order parameter there.
        self._arrivals: list[tuple[float, Particles]] = []
        self._open = self._names(0)

    def _names(self, level: int) -> list[Name]:
        return [(self.index, level, k) for k in range(self.trials if level > 0 else len(self.starts))]

    def outcomes(self, level: int) -> list[Outcome]:
        """Each has the time that it spent coming from the basin, then its order at each arrival."""
        return [self.study.outcomes[name] for name in self._names(level) if name in self.study.outcomes]

    def arrivals(self, level: int) -> int:
        return sum(len(outcome.numbers) - 1 for outcome in self.outcomes(level))

    def settle(self) -> None:
        """Moves on from each level that is complete."""
        while self.level < len(self.interfaces):
            self._open = [name for name in self._open if name not in self.study.outcomes]
            if self._open:
                return
            # Nothing starts from the level before any more, so its particles can go.
            for outcome in self.outcomes(self.level - 1) if self.level > 0 else []:
                outcome.kept.clear()
            ends = self.outcomes(self.level)
            self._arrivals = [pair for end in ends for pair in zip(end.numbers[1:], end.kept, strict=False)]
            self.level = self.level + 1 if self.arrivals(self.level) > 0 else len(self.interfaces)
            self._open = self._names(self.level) if self.level < len(self.interfaces) else []

    def share_done(self) -> float:
        left = len(self._open) / len(self._names(self.level))
        return min(1, (self.level + 1 - left) / len(self.interfaces))

    def waiting(self) -> Iterator[tuple[Name, Callable[[], Walk]]]:
        for name in self._open:
            yield name, partial(self._trial if self.level > 0 else self._wait_in_basin, name)

    def _wait_in_basin(self, name: Name) -> Walk:
        random = self.study.random(name)
        simulation = self.study.launch(self.starts[name[2]], random)
        orders, kept, steps = [], [], 0
        is_counted = may_leave = False
        for _ in range(self.flux_steps):
            order = yield simulation
            steps += is_counted
            if order < self.basin:
                is_counted = may_leave = True
            elif order >= self.interfaces[0] and may_leave:
                may_leave = False
                orders.append(order)
                kept.append(self.study.particles_of(simulation))
            if order >= self.interfaces[-1]:
                simulation, is_counted = self.study.launch(self.starts[name[2]], random), False
        return Outcome(np.array([steps, *orders], float), kept)

    def _trial(self, name: Name) -> Walk:
        random, goal = self.study.random(name), self.interfaces[name[1]]
        order, particles = self._arrivals[random.integers(len(self._arrivals))]
        steps = 0
        # One step may have carried it past several interfaces.
        if order < goal:
            simulation = self.study.launch(particles, random)
            while self.basin <= order < goal:
                order = yield simulation
                steps += 1
            if order < goal:
                return Outcome(np.array([steps], float), [])
            particles = self.study.particles_of(simulation)
        return Outcome(np.array([steps, order], float), [particles])


def _rate_of(repeats: list[_Repeat], time: float) -> Rate:
    interfaces, trials = repeats[0].interfaces, repeats[0].trials
    arrivals = np.array([[repeat.arrivals(level) for level in range(len(interfaces))] for repeat in repeats])
    waited = time * np.array([sum(end.numbers[0] for end in repeat.outcomes(0)) for repeat in repeats])
    if not waited.any():
        raise RunError("no simulation was ever in the basin: the order parameter never fell below it")
    if not arrivals[:, -1].any():
        level = int(np.argmin(arrivals.any(axis=0)))
        cure = "put interfaces closer, or raise trials" if level > 0 else "lower it, or raise flux_time"
        raise RunError(f"nothing reached the interface at {interfaces[level]:.6g}: {cure}")
    if (dead := np.count_nonzero(arrivals[:, -1] == 0)) > len(repeats) / 2:
        warn(f"{dead} of {len(repeats)} repeats died out, so the error is rough: raise trials or flux_time")
    # Each repeat's product is an unbiased count of passages, even where it is 0.
    passages = np.cumprod(arrivals / np.array([1] + [trials] * (len(interfaces) - 1)), axis=1)
    rates = passages.sum(axis=0) / waited.sum()
    scatter = (passages - waited[:, None] * rates) / waited.mean()
    shares = arrivals[:, 1:].sum(axis=0) / (trials * np.count_nonzero(arrivals[:, :-1], axis=0))
    # A few repeats can agree by chance, but no error is below that of counting the trials.
    counting = np.sqrt(np.cumsum(np.append(0, (1 - shares) / arrivals[:, 1:].sum(axis=0))))
    errors = np.maximum(scatter.std(axis=0, ddof=1) / math.sqrt(len(repeats)), counting * rates)
    each = passages[:, -1] / waited.mean()
    return Rate(float(rates[-1]), float(errors[-1]), interfaces, rates, errors, shares, each)


def forward_flux(
    simulations: Sequence[Simulation],
    interfaces: ArrayLike,
    *,
    basin: float,
    time: float,
    flux_time: float,
    trials: int = 100,
    repeats: int = 8,
    order: OrderLike = None,
    seed: int = 1,
    checkpoint: PathLike | None = None,
    progress: ProgressLike = True,
    **keys: Any,
) -> Rate:
    """The rate at which the order parameter rises from below `basin` to the last of the `interfaces`.

    The simulations are independent and settled, and are shared among the `repeats`. A copy of each runs for
    `flux_time`, and is stored whenever it comes from the basin to the first interface. From there each repeat
    fires `trials` copies, which go on until they reach the next interface or fall back, and so on.

    All run in steps of `time`, with the further `keys` of a stage, and the order parameter is read after each
    step. `order` is a function of a simulation, or the keys of `crystal` for its largest cluster. The same call
    goes on from its `checkpoint`, and ends with the bits of one that was never stopped.
    """
    levels = _arrays.to_scalars(interfaces, "interfaces", np.size(interfaces))
    if len(levels) < 2 or not (
        np.isfinite(levels).all() and (np.diff(levels) > 0).all() and basin <= levels[0]
    ):
        raise InputError("forward flux needs two or more interfaces that rise, from the basin or above it")
    steps = math.ceil(positive_number(flux_time, "flux_time") / positive_number(time, "time"))
    trials, count = whole_number(trials, "trials", 1), whole_number(repeats, "repeats", 2)
    settings = {"interfaces": levels.tolist(), "basin": float(basin), "flux_time": steps}
    settings |= {"trials": trials, "repeats": count}
    study = Study(simulations, order, {"time": time, **keys}, seed, checkpoint, settings)
    if study.keys_in_force.keys().isdisjoint(NOISY_KEYS):
        raise InputError("forward flux needs noise, or all trials would be the same: give it a thermostat")
    if len(study.starts) < count:
        raise InputError(f"{count} repeats need as many simulations or more, not {len(study.starts)}")
    every = [_Repeat(study, k, study.starts[k::count], basin, levels, steps, trials) for k in range(count)]

    def waiting() -> Iterator[tuple[Name, Callable[[], Walk]]]:
        for repeat in every:
            repeat.settle()
        # Those that lag go first, and the others fill the room that their last long trials leave.
        for repeat in sorted(every, key=lambda repeat: repeat.level):
            yield from repeat.waiting()

    study.run("forward flux", waiting, lambda: sum(one.share_done() for one in every) / count, progress)
    return _rate_of(every, time)
