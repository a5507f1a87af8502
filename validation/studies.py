"""The simulations that reproduce the published values, sized for one data-centre GPU."""

import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from program import ROOT, Program, RunFailed, read_csv

# The excess number of spheres per area of one wall: the integral of the published
# profile, carried on to its limit. It tells how many spheres give the bulk density.
WALL_ADSORPTION = -0.1195
WALL_BULK_DENSITY = 0.70078


@dataclass
class Result:
    """Our value for the published rows that have this system, state, N and quantity."""

    key: tuple[str, str, str, str]
    particles: int
    mean: float
    error: float | None


@dataclass
class Bench:
    program: Program
    # Factors on the number of collisions, and on the size of the large systems.
    effort: float
    size: float
    # After this many times its expected duration a simulation is stopped.
    patience: float

    def config(self, name: str, system: str, *stages: tuple[float, str]) -> Path:
        text = f"[system]\n{system}\n"
        for collisions, more in stages:
            count = max(1, round(collisions * self.effort))
            text += f"[[stage]]\ncollisions = {count}\n{more}\n"
        path = self.program.folder / f"{name}.toml"
        path.write_text(text)
        return path

    def edge(self, cells: int, dimensions: int) -> int:
        return max(4, round(cells * math.pow(self.size, 1 / dimensions)))

    def run(self, config: Path, seconds: float, *overrides: str) -> list[dict[str, Any]]:
        """The stages after the first, which is for settling."""
        stages = self.program.run(config, seconds * self.patience, *overrides)["stages"][1:]
        if not stages:
            raise RunFailed("it was still settling when its time ran out")
        return list(stages)

    def replicas(self, config: Path, seconds: float) -> list[dict[str, str]]:
        rows = self.program.sweep(config, seconds * self.patience)
        if not rows:
            raise RunFailed("no replica finished in time")
        return [row for row in rows if row["stage"] == "stage1"]

    def count(self, replicas: int) -> int:
        return max(4, round(replicas * self.size))


def mean_and_error(values: list[float]) -> tuple[float, float | None]:
    if not values:
        raise RunFailed("nothing was measured")
    if len(values) == 1:
        return values[0], None
    return statistics.fmean(values), statistics.stdev(values) / math.sqrt(len(values))


def bulk(system: str, density: str, collisions: float, bench: Bench) -> Iterator[Result]:
    if system == "2D fluid":
        cells, start, settling = [bench.edge(1024, 2)] * 2, "square", 0.3 * collisions
    else:
        cells, start, settling = [bench.edge(63, 3)] * 3, "fcc", 0.25 * collisions
    if system == "3D fluid" and float(density) > 0.8:
        # This close to freezing, the lattice takes long to melt.
        settling = collisions
    text = f"cells = {cells}\nstart = '{start}'\nnumber_density = {density}"
    config = bench.config("bulk", text, (settling, ""), (collisions, ""))
    z = bench.run(config, 6)[0]["Z"]
    bench.program.discard(config)
    size = "about 1e6" if system == "3D fluid" else "infinite"
    particles = math.prod(cells) * (4 if start == "fcc" else 1)
    key = (system, f"number density {density}", size, "Z")
    yield Result(key, particles, z["mean"], z["error"])


def small_fluids(particles: int, collisions: float, bench: Bench) -> Iterator[Result]:
    measure = "measure.msd = {}\n"
    quantities = {"Z": "Z", "self-diffusion": "self_diffusion"}
    if particles == 1372:
        measure += "measure.viscosity = {}\nmeasure.thermal_conductivity = {}\n"
        for name in ("mean free time", "viscosity", "thermal conductivity"):
            quantities[name] = name.replace(" ", "_")
    sweep = f"[sweep]\nreplicas = {bench.count(48)}\n'system.number_density' = [0.5, 0.9]"
    config = bench.config(
        f"small{particles}",
        f"particles = {particles}",
        (300 * particles, ""),
        (collisions, measure + sweep),
    )
    rows = bench.replicas(config, 4 + collisions / 1e6)
    measured = ("self_diffusion", "viscosity", "thermal_conductivity")
    for density in ("0.5", "0.9"):
        members = [row for row in rows if row["system.number_density"] == density]
        for quantity, column in quantities.items():
            values = [float(row[column]) for row in members if row.get(column)]
            key = ("3D fluid", f"number density {density}", str(particles), quantity)
            if not values:
                continue
            mean, error = mean_and_error(values)
            # Replicas that are too short for a transport coefficient agree on a wrong one.
            settled = sum(bool(row.get(f"{column}_error")) for row in members)
            if column in measured and 2 * settled < len(members):
                error = None
            yield Result(key, particles, mean, error)


def disk_key(fraction: str, particles: int) -> tuple[str, str, str, str]:
    return "2D, square box", f"packing fraction {fraction}", str(particles), "P d^2 / kT"


def few_disks(bench: Bench) -> Iterator[Result]:
    system = "dimensions = 2\nparticles = 72\npacking_fraction = 0.65"
    sweep = f"[sweep]\nreplicas = {bench.count(256)}"
    config = bench.config("disks72", system, (3e4, ""), (5e5, sweep))
    values = [float(row["pressure"]) for row in bench.replicas(config, 6)]
    yield Result(disk_key("0.650", 72), 72, *mean_and_error(values))


def segmented_pressure(
    bench: Bench, name: str, system: str, collisions: float, seconds: float
) -> tuple[float, float | None]:
    """Near melting the pressure wanders slowly, so the error is the larger of
    the scatter of eight long stages and what their own error bars imply."""
    config = bench.config(name, system, (0.2 * collisions, ""), *[(0.1 * collisions, "")] * 8)
    stages = [stage["pressure"] for stage in bench.run(config, seconds) if stage["finished"]]
    mean, scatter = mean_and_error([stage["mean"] for stage in stages])
    own = math.hypot(*(stage["error"] or 0 for stage in stages)) / len(stages)
    return mean, None if scatter is None else max(scatter, own)


def dense_disks(bench: Bench) -> Iterator[Result]:
    edge = bench.edge(256, 2)
    system = f"cells = [{edge}, {edge}]\nstart = 'square'\npacking_fraction = 0.698"
    pressure = segmented_pressure(bench, "disks", system, 1.2e10, 120)
    yield Result(disk_key("0.698", 65536), edge**2, *pressure)

    # Sixteen copies of that state, with new velocities, start close to equilibrium.
    length = edge * math.sqrt(math.pi / 4 / 0.698)
    frame = bench.program.export(bench.program.folder / "disks.toml")
    disks = [(float(row["x"]), float(row["y"])) for row in frame]
    with (bench.program.folder / "tiled.csv").open("w") as file:
        file.write("x,y,radius\n")
        for tile in range(16):
            dx, dy = tile % 4 * length, tile // 4 * length
            file.writelines(f"{x + dx},{y + dy},0.5\n" for x, y in disks)
    system = f"dimensions = 2\nfile = 'tiled.csv'\nbox = [{4 * length}, {4 * length}]"
    mean, error = segmented_pressure(bench, "tiled", system, 4e9, 14)
    # The run is shorter for each disk than one of the small system's eight stages, so it keeps such a stage's offset.
    inherited = math.sqrt(8) * (pressure[1] or 0)
    yield Result(disk_key("0.698", 1048576), 16 * edge**2, mean, error and math.hypot(error, inherited))


def wall(bench: Bench) -> Iterator[Result]:
    edge, gap = bench.edge(72, 2), 60
    particles = round(edge**2 * (WALL_BULK_DENSITY * gap + 2 * WALL_ADSORPTION))
    system = (
        f"particles = {particles}\nbox = [{edge}, {edge}, {gap}]\n"
        "boundary = ['periodic', 'periodic', 'wall']"
    )
    profile = "measure.density_profile = { every = 0.2, bin_width = 0.02 }"
    # The layers at a wall trade particles slowly with the bulk, so the errors
    # come from eight long stages, each with two walls.
    config = bench.config("wall", system, (2e8, ""), *[(2.2e8, profile)] * 8)
    halves: list[list[float]] = []
    for stage in bench.run(config, 14):
        if stage["finished"]:
            options = ("--measurement", "density_profile", "--stage", stage["name"])
            density = [float(row["density_all"]) for row in bench.program.export(config, *options)]
            halves += [density, density[::-1]]
    bench.program.discard(config)
    for row in read_csv(ROOT / "validation/wall_profile.csv"):
        distance = row["distance_from_wall"]
        values = [half[int(float(distance) / 0.02)] for half in halves]
        yield Result(("wall", distance, "", "density"), particles, *mean_and_error(values))
    middles = [statistics.fmean(half[500:2500]) for half in halves[::2]]
    yield Result(("wall", "bulk", "", "density"), particles, *mean_and_error(middles))


FLUID_COLLISIONS = {"0.10": 2e8, "0.30": 4e8, "0.50": 6e8, "0.70": 8e8, "0.90": 8e8}

STUDIES: dict[str, Callable[[Bench], Iterator[Result]]] = {
    **{f"fluid-{d}": partial(bulk, "3D fluid", d, c) for d, c in FLUID_COLLISIONS.items()},
    **{f"crystal-{d}": partial(bulk, "3D fcc crystal", d, 4e8) for d in ("1.1", "1.2")},
    **{f"planar-{d}": partial(bulk, "2D fluid", d, 6e8) for d in ("0.4", "0.6", "0.8")},
    "wall": wall,
    "small-1372": partial(small_fluids, 1372, 4e6),
    "small-5324": partial(small_fluids, 5324, 1.3e7),
    "disks-72": few_disks,
    "disks-dense": dense_disks,
}
