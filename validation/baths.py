"""The simulations of Brownian, active and heated particles, sized for one CPU core."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from studies import Bench, Result


def last_stage(bench: Bench, system: str, keys: str, settling: float, time: float, measure: str = "") -> Any:
    """The summary of a stage that lasts for a time, after one to settle in."""
    config = bench.config("bath", system)
    stages = (
        f"[[stage]]\ntime = {settling}\n{keys}\n[[stage]]\ntime = {time * bench.effort}\n{keys}\n{measure}"
    )
    config.write_text(config.read_text() + stages)
    return bench.run(config, 60)[0]


def result(state: tuple[str, str], quantity: str, particles: int, estimate: Any) -> Result:
    return Result((*state, "", quantity), particles, estimate["mean"], estimate["error"])


def brownian(bench: Bench) -> Iterator[Result]:
    """The slope of the MSD once a particle has moved about two diameters."""
    system = "particles = 2048\npacking_fraction = 0.3"
    last_stage(bench, system, "brownian = { diffusion = 1 }", 1, 30, "measure.msd = {}")
    rows = bench.program.export(bench.program.folder / "bath.toml", "--measurement", "self_diffusion")
    row = min(rows, key=lambda one: abs(math.log(float(one["lag"]) / 1.5)))
    estimate = {"mean": float(row["D_all"]), "error": float(row["D_error_all"] or 0)}
    yield result(
        ("Brownian spheres", "packing fraction 0.3"), "long-time over free diffusion", 2048, estimate
    )


def pressure(name: str, keys: str, time: float, bench: Bench) -> Iterator[Result]:
    stage = last_stage(bench, "particles = 2048\nnumber_density = 0.7", keys, time / 10, time)
    yield result((name, "number density 0.7"), "Z", 2048, stage["Z"])


def free_swimmers(bench: Bench) -> Iterator[Result]:
    system = "dimensions = 2\nparticles = 1000\npacking_fraction = 1e-5"
    keys = "brownian = { diffusion = 1, step = 0.2 }\nactive = { speed = 4, rotational_diffusion = 2 }"
    stage = last_stage(bench, system, keys, 5, 200, "measure.msd = {}")
    state = ("free active disks", "diffusion 1, speed 4, rotational diffusion 2")
    yield result(state, "self-diffusion", 1000, stage["self_diffusion"])
    density = 4e-5 / math.pi
    each = {key: value and value / density for key, value in stage["swim_pressure"].items()}
    yield result(state, "swim pressure over density", 1000, each)


def heated(bench: Bench) -> Iterator[Result]:
    """The balance is heating rate = (1 - e^2) kT x collision frequency / 3."""
    keys = "white_noise = { heating_rate = 0.05 }\nrestitution = 0.8"
    stage = last_stage(bench, "particles = 2000\npacking_fraction = 0.02", keys, 100, 3000)
    factor = (1 - 0.8**2) / stage["mean_free_time"] / 3 / 0.05
    ratio = {key: value and value * factor for key, value in stage["temperature"].items()}
    state = ("white-noise heating", "packing fraction 0.02, restitution 0.8")
    yield result(state, "kT over that of the energy balance", 2000, ratio)


STUDIES: dict[str, Callable[[Bench], Iterator[Result]]] = {
    "bath-brownian": brownian,
    "bath-brownian-pressure": partial(pressure, "Brownian spheres", "brownian = { diffusion = 1 }", 4),
    "bath-langevin-pressure": partial(
        pressure, "Langevin spheres", "langevin = { temperature = 1, damping_rate = 1 }", 100
    ),
    "bath-swimmers": free_swimmers,
    "bath-heated": heated,
}
