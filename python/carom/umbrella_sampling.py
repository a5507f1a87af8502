"""Umbrella sampling: the free energy along an order parameter, far beyond where a plain run goes."""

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
from carom._reweighting import log_probabilities
from carom._walks import Name, OrderLike, Outcome, Study, Walk, positive_number, refuse_bridges, whole_number
from carom.errors import InputError, RunError
from carom.simulation import Simulation

# Only with these is a short run as likely as its reverse, which Metropolis's rule rests on.
REVERSIBLE_KEYS = ("gravity", "swap")
ROUNDS_OF_A_WALK = 25
BLOCKS = 10
# A bias is as good as constant across so small a share of the range.
MOST_LEVELS = 4096


@dataclass(frozen=True)
class Profile:
    """What `umbrella` found, in B bins, from S simulations and R rounds."""

    order: Floats
    """(B,), the middles of the bins."""
    free_energy: Floats
    """(B,), in kT: minus the logarithm of the bin's probability. It is NaN where there was no sample."""
    error: Floats
    samples: Floats
    """(R, S), the order parameter after each round."""
    acceptance: Floats
    """(S,), the share of the short runs that were kept."""


def _walk_in_window(study: Study, name: Name, centre: float, stiffness: float, temperature: float) -> Walk:
    """Gives the order parameter after each round, and then whether each was accepted."""
    window, part = name
    before = study.outcomes.get((window, part - 1))
    particles = study.starts[window] if before is None else before.kept[0]
    order = math.nan if before is None else before.numbers[ROUNDS_OF_A_WALK - 1]
    random = study.random(name)
    simulation = study.launch(particles, random)
    rounds = []
    for _ in range(ROUNDS_OF_A_WALK):
        speeds = np.sqrt(temperature / simulation.masses)[:, None]
        velocities = speeds * random.standard_normal((len(simulation), len(simulation.box)))
        study.place(simulation, {**particles, "velocities": velocities})
        trial = yield simulation
        cost = stiffness * (trial - order) * ((trial + order) / 2 - centre)
        is_kept = math.isnan(order) or cost <= random.exponential()
        if is_kept:
            order, particles = trial, study.particles_of(simulation)
        rounds.append((order, is_kept))
    return Outcome(np.array(rounds, float).T.ravel(), [particles])


def _edges_of(bins: ArrayLike | None, samples: Floats) -> Floats:
    low, high = samples.min(), samples.max()
    if bins is not None:
        return np.asarray(bins, float)
    if (samples == np.rint(samples)).all() and high - low < MOST_LEVELS:
        return np.arange(low - 0.5, high + 1, dtype=float)
    return np.asarray(np.linspace(low, high, 51), float)


def _check_windows(samples: Floats, window_of: Any, centres: Floats) -> None:
    """Refuses windows that share no range, and warns if the blocks of the errors are not independent."""
    ranges = [np.quantile(samples[:, window_of == k], [0.01, 0.99]) for k in range(len(centres))]
    for k in range(1, len(centres)):
        if ranges[k][0] > max(high for _, high in ranges[:k]):
            raise RunError(
                f"the windows at {centres[k - 1]:.6g} and {centres[k]:.6g} do not overlap: put the centres closer, "
                "lower the stiffness, or raise rounds"
            )
    # Blocks half as long as those of the errors must have all but forgotten each other.
    means = np.array([block.mean(axis=0) for block in np.array_split(samples, 2 * BLOCKS)])
    means -= means.mean(axis=0)
    if (means[1:] * means[:-1]).sum() > 0.4 * (means**2).sum():
        warn("the windows wander too slowly for so few rounds, so the errors are too small: raise rounds")


def _profile_of(samples: Floats, centres: Floats, stiffness: float, edges: Floats) -> tuple[Floats, Floats]:
    distinct, window_of = np.unique(centres, return_inverse=True)
    _check_windows(samples, window_of, distinct)
    # A level holds the samples of one bin that are too close for their bias to differ.
    bin_of = np.searchsorted(edges, samples, "right") - (samples == edges[-1])
    fine = np.rint((samples - samples.min()) * (MOST_LEVELS / (np.ptp(samples) or 1))).astype(int)
    codes, level_of = np.unique((fine * (len(edges) + 1) + bin_of).ravel(), return_inverse=True)
    levels = np.bincount(level_of, samples.ravel()) / np.bincount(level_of)
    bias = stiffness / 2 * (levels - distinct[:, None]) ** 2
    cells = window_of * len(levels) + level_of.reshape(samples.shape)

    def free_energy(chosen: Any) -> Floats:
        counts = np.bincount(chosen.ravel(), minlength=bias.size).reshape(bias.shape).astype(float)
        logs = np.full(len(edges) + 1, -np.inf)
        np.logaddexp.at(logs, codes % (len(edges) + 1), log_probabilities(counts, bias))
        return np.where(np.isfinite(logs), -logs, np.nan)[1:-1]

    blocks = np.array_split(np.arange(len(samples)), BLOCKS)
    without_one = np.array([free_energy(np.delete(cells, block, axis=0)) for block in blocks])
    return free_energy(cells), math.sqrt(BLOCKS - 1) * without_one.std(axis=0)


def umbrella(
    simulations: Sequence[Simulation],
    centres: ArrayLike,
    *,
    stiffness: float,
    time: float,
    rounds: int,
    discard: int | None = None,
    bins: ArrayLike | None = None,
    temperature: float = 1,
    order: OrderLike = None,
    seed: int = 1,
    checkpoint: PathLike | None = None,
    progress: ProgressLike = True,
    **keys: Any,
) -> Profile:
    """The free energy along an order parameter x, from a copy of each simulation in a window of its own.

    A window adds the bias `stiffness` (x - centre)^2 / 2, in kT. Several may have the same centre. A round draws
    velocities at `temperature`, runs for `time` with the further `keys` of a stage, and keeps or undoes that run
    by Metropolis's rule. The first `discard` rounds, by default a fifth, are left for settling. `bins` lists edges.

    `order` and `checkpoint` are as for `forward_flux`. A later call may ask for more rounds, or other bins.
    """
    stiffness, kt = positive_number(stiffness, "stiffness"), positive_number(temperature, "temperature")
    rounds = whole_number(rounds, "rounds", 1)
    first = rounds // 5 if discard is None else whole_number(discard, "discard", 0)
    if rounds - first < 2 * BLOCKS:
        raise InputError(f"umbrella sampling needs {2 * BLOCKS} rounds or more, after those that it discards")
    if bins is not None and (np.ndim(bins) != 1 or np.size(bins) < 2 or not (np.diff(bins) > 0).all()):
        raise InputError("bins must list two or more edges that rise")
    middles = _arrays.to_scalars(centres, "centres", np.size(centres))
    settings = {"centres": middles.tolist(), "stiffness": stiffness, "temperature": kt}
    study = Study(simulations, order, {"time": time, **keys}, seed, checkpoint, settings)
    refuse_bridges(simulations[0], "umbrella sampling")
    if refused := study.keys_in_force.keys() - {"time", *REVERSIBLE_KEYS}:
        name = min(refused)
        raise InputError(
            f"umbrella sampling cannot go with {name}: it draws velocities at `temperature` itself, and its runs "
            f"take only {', '.join(REVERSIBLE_KEYS)}"
            + ("" if name in keys else f"; {name}=False takes away that of every_stage")
        )
    if len(middles) != len(study.starts) or not np.isfinite(middles).all():
        raise InputError(f"centres must list a finite number for each of the {len(study.starts)} simulations")
    parts, done = math.ceil(rounds / ROUNDS_OF_A_WALK), [0] * len(middles)

    def waiting() -> Iterator[tuple[Name, Callable[[], Walk]]]:
        for window in range(len(done)):
            while (window, done[window]) in study.outcomes:
                if done[window] > 0:
                    study.outcomes[window, done[window] - 1].kept.clear()
                done[window] += 1
        for window in sorted(range(len(done)), key=done.__getitem__):
            if (name := (window, done[window]))[1] < parts:
                yield name, partial(_walk_in_window, study, name, middles[window], stiffness, kt)

    study.run("umbrella", waiting, lambda: sum(done) / (parts * len(done)), progress)
    walks = [[study.outcomes[window, part].numbers for window in range(len(done))] for part in range(parts)]
    samples, accepted = (
        np.array(walks)
        .reshape(parts, len(done), 2, -1)
        .transpose(2, 0, 3, 1)
        .reshape(2, -1, len(done))[:, :rounds]
    )
    edges = _edges_of(bins, samples[first:])
    free_energy, error = _profile_of(samples[first:], middles, stiffness, edges)
    return Profile((edges[1:] + edges[:-1]) / 2, free_energy, error, samples, accepted.mean(axis=0))
