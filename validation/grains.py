"""The simulations of delta, viscoelastic and poured grains, sized for one CPU core."""

import math
from collections.abc import Callable, Iterator

from baths import last_stage, result
from studies import Bench, Result, mean_and_error


def delta_gas(bench: Bench) -> Iterator[Result]:
    stage = last_stage(
        bench, "particles = 2000\npacking_fraction = 0.02", "restitution = 0.9\ndelta = 1", 100, 4000
    )
    state = ("delta model", "packing fraction 0.02, restitution 0.9")
    yield result(state, "kT / (m delta^2)", 2000, stage["temperature"])


def viscoelastic_gas(bench: Bench) -> Iterator[Result]:
    """Between the times 1e8 and 1e10, when the start is forgotten and 1 - e is below 1%."""
    keys = "restitution = { value = 0.9, at_speed = 1 }"
    config = bench.config("cooling", "particles = 500\npacking_fraction = 0.05")
    config.write_text(
        config.read_text() + "".join(f"[[stage]]\ntime = {time}\n{keys}\n" for time in (1, 1e8, 99e8))
    )
    exponents = []
    for seed in range(bench.count(4)):
        early, late = (stage["final_temperature"] for stage in bench.run(config, 20, f"seed={seed}"))
        exponents.append(math.log(late / early) / math.log(100))
    key = ("viscoelastic gas", "free cooling, late", "", "exponent of kT against time")
    yield Result(key, 500, *mean_and_error(exponents))


STUDIES: dict[str, Callable[[Bench], Iterator[Result]]] = {
    "grains-delta": delta_gas,
    "grains-viscoelastic": viscoelastic_gas,
}
