"""The simulations of shear, spin, a container, the barostat and insertion, sized for one CPU core."""

import math
import statistics
from collections.abc import Callable, Iterator
from functools import partial

from studies import Bench, Result, mean_and_error


def sheared(bench: Bench) -> Iterator[Result]:
    forces = "shear_rate = 1\nrestitution = 0.9"
    config = bench.config("shear", "particles = 4000\nnumber_density = 0.5", (1e6, forces), (3e7, forces))
    stage = bench.run(config, 10)[0]
    state = ("sheared spheres", "number density 0.5, restitution 0.9, rate 1", "")
    yield Result((*state, "mean free time"), 4000, stage["mean_free_time"], None)
    stresses = {f"P{part}": stage["pressure_tensor"][part] for part in ("xx", "yy", "zz")}
    for name, estimate in {"kT": stage["temperature"], **stresses}.items():
        yield Result((*state, name), 4000, estimate["mean"], estimate["error"])


def slowly_sheared(bench: Bench) -> Iterator[Result]:
    """The shear heats the fluid by 13% in a replica's time, and the viscosity goes as the root of kT."""
    sweep = f"shear_rate = 0.02\n[sweep]\nreplicas = {bench.count(16)}"
    config = bench.config("slow", "particles = 1372\nnumber_density = 0.5", (1e5, ""), (2.5e6, sweep))
    rows = bench.replicas(config, 10)
    values = [float(row["viscosity"]) / math.sqrt(float(row["temperature"])) for row in rows]
    yield Result(
        ("sheared spheres", "number density 0.5, elastic, rate 0.02", "", "viscosity"),
        1372,
        *mean_and_error(values),
    )


def rough_cooling(bench: Bench) -> Iterator[Result]:
    forces = "restitution = 0.9\ntangential_restitution = 0.5"
    sweep = f"{forces}\n[sweep]\nreplicas = {bench.count(64)}"
    config = bench.config("rough", "particles = 4000\nnumber_density = 0.02", (5e4, forces), (1e4, sweep))
    ratios = [
        float(row["final_rotational_temperature"]) / float(row["final_temperature"])
        for row in bench.replicas(config, 10)
    ]
    state = "number density 0.02, restitution 0.9, tangential 0.5"
    yield Result(
        ("rough cooling", state, "", "rotational over translational kT"), 4000, *mean_and_error(ratios)
    )


def tube(bench: Bench) -> Iterator[Result]:
    area = math.pi / 4 * 1.5**2
    system = "particles = 1000\nbox = [1.5, 1.5, 1300]\ncontainer = { shape = 'cylinder', diameter = 1.5 }"
    barostat = f"barostat = {{ pressure = {3 / area}, axes = ['z'] }}"
    stage = bench.run(bench.config("tube", system, (1e6, barostat), (2e7, barostat)), 10)[0]
    fraction, factor = stage["mean_packing_fraction"], area * 6 / math.pi
    key = ("spheres in a cylinder", "diameter 1.5, axial force 3 kT", "", "particles a unit length")
    yield Result(key, 1000, factor * fraction["mean"], fraction["error"] and factor * fraction["error"])


def isobaric(density: str, pressure: float, bench: Bench) -> Iterator[Result]:
    """The error is the scatter of eight stages."""
    particles = 256
    forces = f"barostat = {{ pressure = {pressure} }}\nmeasure.time_series = {{}}"
    count = 2e7 * pressure**0.5
    system = f"particles = {particles}\nnumber_density = {density}"
    config = bench.config("isobaric", system, (count / 50, forces), *[(count / 8, forces)] * 8)
    densities, variances = [], []
    for stage in bench.run(config, 30):
        rows = bench.program.export(config, "--stage", stage["name"], "--measurement", "time_series")
        volumes = [math.pi / 6 / float(row["packing_fraction"]) for row in rows]
        densities.append(1 / statistics.fmean(volumes))
        variances.append(particles * statistics.variance(volumes) * densities[-1] ** 2)
    state = ("3D fluid", f"pressure {pressure}", "")
    yield Result((*state, "number density"), particles, *mean_and_error(densities))
    yield Result((*state, "N var(V) / mean(V)^2"), particles, *mean_and_error(variances))


def insertion(density: str, bench: Bench) -> Iterator[Result]:
    system = f"particles = 4000\nnumber_density = {density}"
    config = bench.config("insertion", system, (3e5, ""), (3e7, "measure.chemical_potential = {}"))
    estimate = bench.run(config, 10)[0]["chemical_potential"]
    key = ("3D fluid", f"number density {density}", "", "excess chemical potential")
    yield Result(key, 4000, estimate["mean"], estimate["error"])


STUDIES: dict[str, Callable[[Bench], Iterator[Result]]] = {
    "shear-inelastic": sheared,
    "shear-slow": slowly_sheared,
    "rough-cooling": rough_cooling,
    "tube": tube,
    "isobaric-0.5": partial(isobaric, "0.5", 1.6347),
    "isobaric-0.9": partial(isobaric, "0.9", 9.6873),
    **{f"insertion-{density}": partial(insertion, density) for density in ("0.3", "0.5", "0.7")},
}
