"""Checks forward flux and umbrella sampling against plain runs. The defaults are sized for one data-centre GPU.

brute     the nucleation rate at --dense, by waiting and by forward flux
umbrella  the distribution of the largest solid cluster in a small fluid, from windows and from plain runs

configs/nucleation_rate.py gives a rate that is too low to wait for.
"""

import argparse
import math
import time
import warnings
from typing import Any

import carom
import numpy as np

BATH = {"temperature": 1, "kick_rate": 0.1}


def settled_fluids(options: argparse.Namespace, particles: int, fraction: float) -> list[carom.Simulation]:
    """They part ways in a stable fluid, and are then compressed too quickly to crystallise."""
    first = carom.Simulation(
        {"system": {"particles": particles, "packing_fraction": 0.49}}, device=options.device
    )
    fluids = [first.copy() for _ in range(options.width)]
    for number, fluid in enumerate(fluids):
        fluid.reseed(number)
    carom.run_together(fluids, time=options.settle / 2, thermostat=BATH)
    carom.run_together(fluids, compress={"packing_fraction": fraction, "rate": 0.01})
    carom.run_together(fluids, time=options.settle, thermostat=BATH)
    return fluids


def cluster_sizes(fluids: list[carom.Simulation], duration: float, every: float, **keys: Any) -> Any:
    """(fluids, samples), from copies."""
    copies = [fluid.copy() for fluid in fluids]
    stages = carom.run_together(copies, time=duration, measure={"crystal": {"every": every}}, **keys)
    return np.array([stage.table("crystal")["largest_cluster"] for stage in stages])


def by_forward_flux(options: argparse.Namespace, fluids: list[carom.Simulation]) -> carom.Rate:
    began = time.monotonic()
    usual = cluster_sizes(fluids, 5 * options.step, options.step, thermostat=BATH)
    plain_rate = 5 * options.step * len(fluids) / (time.monotonic() - began)
    basin, first = np.median(usual) + 1, np.quantile(usual, 0.95) + 2
    interfaces = np.unique(np.rint(np.linspace(first**0.5, options.crystal**0.5, options.interfaces) ** 2))
    reports: list[carom.Progress] = []
    keys = {
        "time": options.step,
        "flux_time": options.flux_time,
        "trials": options.trials,
        "thermostat": BATH,
    }
    found = carom.forward_flux(fluids, interfaces, basin=basin, progress=reports.append, **keys)
    last = reports[-1]
    print(f"  basin {basin}, interfaces {interfaces}, probabilities {found.probabilities.round(2)}")
    print(f"  {last.seconds:.0f} s at {last.collisions / last.seconds:.3g} collisions/s, which is", end=" ")
    print(f"{last.time / last.seconds / plain_rate:.0%} of the speed of one stage that samples as often")
    volume = fluids[0].box.prod()
    print(f"  forward flux: {found.rate / volume:.3g} +- {found.error / volume:.2g} in unit time and volume")
    return found


def brute(options: argparse.Namespace) -> None:
    fluids = settled_fluids(options, options.particles, options.dense)
    found = by_forward_flux(options, fluids)
    stop = {"largest_cluster": options.crystal, "every": options.step}
    stages = carom.run_together(fluids, time=options.wait, thermostat=BATH, stop=stop)
    # Clusters take time to grow, so the rate is steady only after a lag.
    late = [stage.summary for stage in stages if stage.summary["time"] > options.wait / 4]
    events = sum(summary.get("stop_time") is not None for summary in late)
    waited = sum(summary["time"] - options.wait / 4 for summary in late)
    rate, error, volume = events / waited, math.sqrt(events) / waited, fluids[0].box.prod()
    print(f"  waiting: {rate / volume:.3g} +- {error / volume:.2g}, from {events} events")
    print(f"  they differ by {abs(rate - found.rate) / math.hypot(error, found.error):.1f} errors")


def umbrella(options: argparse.Namespace) -> None:
    fluids = settled_fluids(options, 200, 0.51)
    edges = np.array([-0.5, 0.5, 1.5, 2.5, 4.5, 6.5, 9.5, 12.5, 16.5])
    sizes = cluster_sizes(fluids, options.rounds / 4, 0.25)
    shares = np.array([np.histogram(own, edges)[0] for own in sizes]) / sizes.shape[1]
    plain, plain_error = shares.mean(axis=0), shares.std(axis=0, ddof=1) / math.sqrt(len(shares))
    centres = 5 * (np.arange(len(fluids)) % 4)
    found = carom.umbrella(fluids, centres, stiffness=0.06, time=0.25, rounds=options.rounds, bins=edges)
    print("  largest cluster, then -ln P from plain runs and from windows")
    for k in np.flatnonzero(plain > 0):
        print(
            f"  {found.order[k]:4.1f}  {-math.log(plain[k]):.3f} +- {plain_error[k] / plain[k]:.3f}", end="  "
        )
        print(f"{found.free_energy[k]:.3f} +- {found.error[k]:.3f}")


def main() -> None:
    checks = {check.__name__: check for check in (brute, umbrella)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checks", nargs="+", choices=list(checks))
    for name, default, meaning in [
        ("device", "cuda", "as for carom"),
        ("width", 264, "simulations at once"),
        ("particles", 2000, "in each"),
        ("dense", 0.54, "a packing fraction"),
        ("settle", 20.0, "the time for it"),
        ("crystal", 300, "the size of cluster that counts as one"),
        ("step", 4.0, "the time between looks at the clusters"),
        ("interfaces", 7, "their number"),
        ("trials", 32, "from each interface, in each of 8 repeats"),
        ("flux-time", 80.0, "of each simulation"),
        ("wait", 500.0, "the longest time of a plain run"),
        ("rounds", 400, "of umbrella sampling"),
    ]:
        parser.add_argument(
            f"--{name}", type=type(default), default=default, help=f"{meaning} (default: {default})"
        )
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "a stage: ", carom.CaromWarning)
    for name in options.checks:
        print(name)
        checks[name](options)


if __name__ == "__main__":
    main()
