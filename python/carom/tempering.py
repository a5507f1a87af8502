"""Replica exchange, for particles whose steps make low temperatures slow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from carom import _arrays
from carom._arrays import Floats, Indices
from carom._walks import keys_in_force, refuse_bridges, run_step
from carom.errors import InputError
from carom.simulation import Simulation


@dataclass(frozen=True)
class Exchange:
    """What `replica_exchange` saw, for R rounds at T temperatures."""

    temperatures: Floats
    pair_energy: Floats
    """(R, T), for each particle, at the end of each round."""
    replicas: Indices
    """(R, T), which of the simulations ran at each temperature."""
    acceptance: Floats
    """(T - 1,), of the exchanges between neighbouring temperatures."""


def replica_exchange(
    simulations: Sequence[Simulation],
    temperatures: ArrayLike,
    *,
    rounds: int,
    time: float,
    seed: int = 1,
    observe: Callable[[list[Simulation]], object] | None = None,
) -> Exchange:
    """Samples the canonical ensemble at each temperature, with one simulation for each.

    A round draws new velocities, runs all simulations together for `time` at constant energy, and then offers
    neighbours each other's temperature by Metropolis's rule. Before that offer, `observe` gets the simulations in
    the order of the temperatures.
    """
    kt = _arrays.to_scalars(temperatures, "temperatures", len(simulations))
    if len(kt) < 2 or not (np.isfinite(kt) & (kt > 0)).all() or rounds < 1:
        raise InputError("replica exchange needs a round, and two or more temperatures that are positive")
    if (
        len({(len(each), tuple(each.box), each.pairs) for each in simulations}) > 1
        or not simulations[0].pairs
    ):
        raise InputError(
            "replica exchange needs simulations of one size and box, with the same [[pair]] entries, one or more"
        )
    refuse_bridges(simulations[0], "replica exchange")
    if shared := {name for each in simulations for name in keys_in_force(each, {})}:
        raise InputError(
            f"replica exchange runs at constant energy and counts only that of the pairs, so it cannot go with "
            f"every_stage.{min(shared)}: give that key to the stages that need it"
        )
    random = np.random.default_rng(seed)
    fixed = [k for k, material in enumerate(simulations[0].materials) if material["fixed"]]
    mobile = np.count_nonzero(~np.isin(simulations[0].species, fixed))
    order = np.arange(len(kt))
    energies, replicas = np.empty((rounds, len(kt))), np.empty((rounds, len(kt)), np.int32)
    offered, accepted = np.zeros(len(kt) - 1), np.zeros(len(kt) - 1)
    for turn in range(rounds):
        ladder = [simulations[k] for k in order]
        for simulation, temperature in zip(ladder, kt, strict=True):
            speeds = np.sqrt(temperature / simulation.masses)[:, None]
            simulation.velocities = speeds * random.standard_normal((len(simulation), len(simulation.box)))
        summaries = run_step(ladder, time=time)
        energies[turn], replicas[turn] = [summary["final_pair_energy"] for summary in summaries], order
        if observe is not None:
            observe(ladder)
        for low in range(turn % 2, len(kt) - 1, 2):
            gain = (1 / kt[low] - 1 / kt[low + 1]) * mobile * (energies[turn, low] - energies[turn, low + 1])
            offered[low] += 1
            if gain > -random.exponential():
                order[[low, low + 1]] = order[[low + 1, low]]
                accepted[low] += 1
    return Exchange(kt, energies, replicas, accepted / np.maximum(offered, 1))
