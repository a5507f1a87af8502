#!/usr/bin/env python3
"""Times Carom, and prints the tables of docs/performance.md in Markdown."""

import argparse
import contextlib
import importlib.util
import itertools
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

HERE = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))
LAYERS_FILE = "layers.xyz"

Result = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """One timing. Rows with equal jobs share it."""

    config: str
    overrides: tuple[str, ...] = ()
    command: Literal["bench", "sweep", "together"] = "bench"
    flags: tuple[str, ...] = ()
    cpu_threads: int = 0  # 0 on the GPU
    is_huge: bool = False


@dataclass(frozen=True)
class Row:
    name: str
    label: str
    job: Job
    share_of: Job | None = None


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    rows: list[Row]


def bench(config: str, collisions: float, *overrides: str) -> Job:
    return Job(config, (f"stage.timed.collisions={collisions:.0f}", *overrides))


def cube(cells: int) -> str:
    return f"system.cells=[{cells},{cells},{cells}]"


def spheres(cells: int, collisions: float, *overrides: str) -> Job:
    return bench("spheres", collisions, cube(cells), *overrides)


def at(fraction: float) -> str:
    return f"system.packing_fraction={fraction}"


def on_cpu(threads: int, cells: int, collisions: float, warm_up: float, *overrides: str) -> Job:
    job = spheres(cells, collisions, f"stage.warm_up.time={warm_up}", *overrides)
    return replace(job, cpu_threads=threads)


def sweep(replicas: int, cells: int, collisions: float) -> Job:
    job = bench("ensemble", collisions, cube(cells), f"sweep.replicas={replicas}")
    return replace(job, command="sweep")


def argmin_rows() -> list[Row]:
    ways = [
        ("single", "one step a launch", 1e4, ("--steps-per-launch", "1")),
        ("batched", "batched", 2e4, ()),
    ]
    return [
        Row(
            f"{4 * cells**3}-{name}",
            f"N = {4 * cells**3:,}, {label}",
            replace(spheres(cells, collisions), flags=("--engine", "argmin", *flags)),
        )
        for cells in (4, 10, 20)
        for name, label, collisions, flags in ways
    ]


def short_lap_rows() -> list[Row]:
    ways = [
        ("barostat", "The barostat", "spheres", "stage.timed.barostat={pressure=8.07}"),
        ("swaps", "Swaps", "polydisperse", "stage.timed.swap={}"),
    ]
    return [
        Row(
            f"{name}-{4 * cells**3}",
            f"{label}, N = {4 * cells**3:,}",
            bench(config, collisions / 2, cube(cells), key),
            bench(config, collisions, cube(cells)),
        )
        for name, label, config, key in ways
        for cells, collisions in ((10, 8e6), (40, 1e8))
    ]


MILLION = spheres(63, 1.4e8)
HUGE = replace(spheres(293, 1e9, "stage.warm_up.time=1"), is_huge=True)
SIZES = [
    Row("256", "N = 256", spheres(4, 1e6)),
    Row("4000", "N = 4,000", spheres(10, 8e6)),
    Row("32000", "N = 32,000", spheres(20, 4e7)),
    Row("256000", "N = 256,000", spheres(40, 1e8)),
    Row("million", "N = 1,000,188", MILLION),
    Row("huge", "N = 100,615,028", HUGE),
    Row("0.30", "N = 1,000,188, packing fraction 0.30", spheres(63, 1e8, at(0.3))),
    Row("0.10", "N = 1,000,188, packing fraction 0.10", spheres(63, 6e7, at(0.1))),
    Row("0.01", "N = 1,000,188, packing fraction 0.01", spheres(63, 2e7, at(0.01))),
    Row("disks", "1,048,576 disks, packing fraction 0.70", bench("disks", 1.6e8)),
    Row("mixture", "1,000,000 spheres of a 30:70 mixture, packing fraction 0.58", bench("mixture", 1.4e8)),
    Row("wide", "100,100 spheres of diameters 1 and 10, packing fraction 0.30", bench("wide_mixture", 1.2e7)),
]

WALLS = 'system.boundary=["periodic","periodic","wall"]'
PISTON = "stage.timed.wall.z_high={velocity=[0,0,-0.01]}"
SHAKER = "stage.timed.wall.z_low={vibration={amplitude=0.05,frequency=1}}"
LAYERS = (f'system={{file="{LAYERS_FILE}"}}', 'species=[{name="fluid"},{name="layer",fixed=true}]')
KICKS = "stage.timed.thermostat={temperature=1,kick_rate=1}"
SQUEEZE = 'stage.timed.compress={packing_fraction=0.5,axes=["z"]}'
VISCOELASTIC = "stage.timed.restitution={value=0.99,at_speed=1}"
DELTA = ("stage.timed.restitution=0.9", "stage.timed.delta=0.111")
WET = "pair=[{bridge={distance=1.07,energy=0.002}}]"
FEATURES = [
    Row("walls", "Between two walls", spheres(63, 1e8, WALLS), MILLION),
    Row("piston", "With a piston at speed 0.01", spheres(63, 1e8, WALLS, PISTON), MILLION),
    Row("shaker", "With a wall that vibrates", spheres(63, 1e8, WALLS, SHAKER), MILLION),
    Row("layers", "Between two layers of fixed spheres", bench("spheres", 1e8, *LAYERS), MILLION),
    Row("thermostat", "With a thermostat of kick rate 1", spheres(63, 1e8, KICKS), MILLION),
    Row("tilt", "In a tilted box", spheres(63, 1e8, "system.tilt={xy=2}"), MILLION),
    Row("squeeze", "Compressed along one axis", spheres(63, 1e8, SQUEEZE), MILLION),
    Row("cylinder", "In a tube 110 diameters wide", bench("cylinder", 1e8), MILLION),
    Row("obstacles", "Around a sphere and a cylinder", bench("obstacles", 1e8), MILLION),
    Row("rough", "Perfectly rough", bench("rough", 1e8), MILLION),
    Row("shear", "Sheared at rate 1, with restitution 0.9", bench("shear", 1e8), MILLION),
    Row("shear-large", "The same with four million", bench("shear", 1e8, cube(100))),
    Row("viscoelastic", "Viscoelastic, with restitution 0.99", spheres(63, 1e8, VISCOELASTIC), MILLION),
    Row("delta", "The delta model, with restitution 0.9", spheres(63, 1e8, *DELTA), MILLION),
    Row("wet", "With wet bridges", spheres(63, 3e7, WET), MILLION),
    Row("porous", "One sphere in twenty is fixed", bench("porous", 1e8), MILLION),
    Row("wells", "Square wells of range 1.5, packing fraction 0.3, kT 1.5", bench("square_well", 3e7)),
    Row("chains", "Hard 8-mers, packing fraction 0.3", bench("chains", 3e7)),
]

SWEEP_OF_500 = sweep(264, 5, 1e7)
ENSEMBLES = [
    Row("528x256", "A sweep of 528 x 256 spheres, 1e7 collisions each", sweep(528, 4, 1e7)),
    Row("264x500", "264 x 500, 1e7 each", SWEEP_OF_500),
    Row("30x4000", "30 x 4,000, 5e7 each", sweep(30, 10, 5e7)),
    Row("7x13500", "7 x 13,500, 1.5e8 each", sweep(7, 15, 1.5e8)),
    Row(
        "mixture", "264 x 500 of a mixture with a thermostat, 1e7 each", Job("ensemble_mixture", (), "sweep")
    ),
    Row("wells", "264 x 500 with square wells, 4e6 each", Job("ensemble_wells", (), "sweep")),
    Row(
        "together",
        "`run_together` of 264 x 500, in steps of 100 collisions a particle",
        Job("ensemble", (), "together"),
        SWEEP_OF_500,
    ),
    *short_lap_rows(),
]

CPUS = [
    Row("256", "N = 256", on_cpu(1, 4, 4e5, 10)),
    Row("4000", "N = 4,000", on_cpu(1, 10, 4e5, 10)),
    Row("32000", "N = 32,000", on_cpu(1, 20, 4e5, 3)),
    Row("million", "N = 1,000,188", on_cpu(1, 63, 2e6, 0.6)),
    Row("threads", "N = 1,000,188, on all cores", on_cpu(CORES, 63, 6e6, 0.6)),
    Row("0.10", "N = 32,000, packing fraction 0.10", on_cpu(1, 20, 2e5, 5, at(0.1))),
    Row("0.01", "N = 4,000, packing fraction 0.01", on_cpu(1, 10, 1e5, 50, at(0.01))),
]

PHASES = ("rows", "triage", "search", "act", "output")
TABLES = [
    Table("gpu", ("Collisions a second", "Bytes a particle"), SIZES),
    Table("features", ("Events a second", "Of the plain rate", "Bytes a particle"), FEATURES),
    Table("ensembles", ("Collisions a second", "Of the plain rate"), ENSEMBLES),
    Table("cpu", ("Threads", "Collisions a second"), CPUS),
    Table("argmin", ("Microseconds an event",), argmin_rows()),
    Table(
        "phases",
        (*PHASES, "Events a round", "Microseconds a round"),
        [row for row in SIZES if row.name not in ("256", "256000", "0.30", "mixture")],
    ),
]

# What shrinks each config to a few hundred particles. Those not listed are cubic lattices.
TINY = {
    "chains": ("chain.0.count=20",),
    "cylinder": ("system.particles=200", "system.container.diameter=6"),
    "disks": ("system.cells=[16,8]",),
    "mixture": ("system.particles=200",),
    "obstacles": (
        "system.particles=200",
        "system.box=[9,9,9]",
        "obstacle.0.diameter=2",
        "obstacle.1.diameter=1",
        "obstacle.1.centre=[0,2,2]",
    ),
    "wide_mixture": ("system.particles=301", at(0.1), "species.large.count=1", "species.small.count=300"),
}


def rate(result: Result) -> float:
    """Events a second where they are counted; a sweep counts collisions."""
    return float(result.get("events_per_second", result["collisions_per_second"]))


def scientific(value: float) -> str:
    mantissa, exponent = f"{value:.2e}".split("e")
    return f"{mantissa}e{int(exponent)}"


def rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):,.10g}"


def cell(column: str, result: Result, plain: Result | None) -> str:
    match column:
        case "Collisions a second" | "Events a second":
            return scientific(rate(result))
        case "Of the plain rate":
            return f"{rate(result) / rate(plain):.0%}" if plain else ""
        case "Bytes a particle":
            return f"{result['peak_memory_bytes'] / result['particles']:,.0f}"
        case "Threads":
            return str(result["threads"])
        case "Microseconds an event":
            return rounded(1e6 / rate(result), 3)
        case "Events a round":
            return rounded(result["stages"][0]["collisions"] / result["rounds"], 2)
        case "Microseconds a round":
            return rounded(1e6 * result["stages"][0]["seconds"] / result["rounds"], 3)
    seconds = sum(phase["seconds"] for phase in result["phases"] if phase["name"] == column)
    return f"{seconds / result['instrumented_seconds']:.0%}"


def markdown(table: Table, results: dict[Job, Result], baseline: dict[Job, Result] | None) -> str:
    # The phases are those of another table's runs, which has their comparison.
    baseline = None if table.name == "phases" else baseline
    head = ["System", *table.columns, *([] if baseline is None else ["Baseline's rate", "Ratio"])]
    lines = [head, ["---"] * len(head)]
    for row in table.rows:
        cells = [row.label]
        if result := results.get(row.job):
            plain = results.get(row.share_of) if row.share_of else None
            cells += [cell(column, result, plain) for column in table.columns]
            if baseline and (old := baseline.get(row.job)):
                cells += [scientific(rate(old)), f"{rate(result) / rate(old):.3f}"]
        lines.append(cells + [""] * (len(head) - len(cells)))
    return "".join("|" + "".join(f" {text} |" if text else " |" for text in line) + "\n" for line in lines)


def write_layers(path: Path, cells: int) -> None:
    """An fcc lattice at packing fraction 0.45, whose lowest and highest layers are of the species "layer"."""
    sites, step = 2 * cells, 0.83495
    side = sites * step
    places = [f"{step * (index + 0.5):.6f}" for index in range(sites)]
    with path.open("w") as file:
        file.write(f'{4 * cells**3}\nLattice="{side} 0 0 0 {side} 0 0 0 {side}" pbc="T T T" ')
        file.write("Properties=species:S:1:pos:R:3:radius:R:1\n")
        for z, y in itertools.product(range(sites), repeat=2):
            name = "layer" if z in (0, sites - 1) else "fluid"
            file.writelines(f"{name} {x} {places[y]} {places[z]} 0.5\n" for x in places[(y + z) % 2 :: 2])


class Timer:
    """Runs jobs with one program. A job that fails is named on stderr, and has no result."""

    def __init__(self, program: str, options: argparse.Namespace, folder: Path) -> None:
        self.program, self.options, self.folder = program, options, folder
        usage = subprocess.run([program, "bench", "--help"], capture_output=True, text=True, check=True)
        self.can_wait = "--wait" in usage.stdout
        self.results: dict[Job, Result] = {}
        self.has_failed = False
        self.processes: dict[Job, subprocess.Popen[str]] = {}

    def run(self, jobs: list[Job]) -> dict[Job, Result]:
        """No set-up runs beside a timing. Only the one-core timings and the GPU's share the machine."""
        alone = [job for job in jobs if job.command != "bench" or job.cpu_threads > 1 or job.is_huge]
        one_core = [job for job in jobs if job not in alone and job.cpu_threads == 1]
        on_gpu = [job for job in jobs if job not in alone and job.cpu_threads == 0]
        with ThreadPoolExecutor(CORES) as pool, contextlib.ExitStack() as cleanup:
            cleanup.callback(self.kill_all)
            cleanup.callback(pool.shutdown, wait=False, cancel_futures=True)
            list(pool.map(self.set_up, one_core + on_gpu))
            cpu_timings = pool.submit(self.finish_in_turn, one_core)
            self.finish_in_turn(on_gpu)
            cpu_timings.result()
            for job in alone:
                if job.command == "together":
                    self.results[job] = run_together(self.options.device, self.options.tiny)
                else:
                    self.start(job)
                    self.finish(job)
        return self.results

    def arguments(self, job: Job) -> list[str]:
        overrides = list(job.overrides)
        if self.options.tiny:
            overrides += () if LAYERS[0] in overrides else TINY.get(job.config, (cube(4),))
            overrides += ["stage.timed.collisions=1000"]
            overrides += ["sweep.replicas=2"] if job.command == "sweep" else ["stage.warm_up.time=0.2"]
        arguments = [self.program, job.command, str(HERE / f"{job.config}.toml"), "--json", *job.flags]
        for override in overrides:
            arguments += ["--set", override.replace(LAYERS_FILE, str(self.folder / LAYERS_FILE))]
        if job.cpu_threads:
            arguments += ["--device", "cpu", "--threads", str(job.cpu_threads)]
        else:
            arguments += ["--device", self.options.device]
        if job.command == "sweep":
            return [*arguments, "--output", tempfile.mkdtemp(dir=self.folder), "--force"]
        return [*arguments, "--repeat", str(self.options.repeat), *(["--wait"] if self.can_wait else [])]

    def start(self, job: Job) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        process = subprocess.Popen(self.arguments(job), stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        self.processes[job] = process
        return process

    def set_up(self, job: Job) -> None:
        """Takes a job as far as it can go untimed. Without --wait, that is the opening of its device."""
        process = self.start(job)
        assert process.stderr
        sign = "waiting for" if self.can_wait else " particles on "
        for line in process.stderr:
            if "error" in line:
                print(line, end="", file=sys.stderr)
            if sign in line:
                if not self.can_wait:
                    process.send_signal(signal.SIGSTOP)
                return

    def finish(self, job: Job) -> None:
        process, began = self.processes[job], time.perf_counter()
        process.send_signal(signal.SIGCONT)
        output, log = process.communicate()
        assert isinstance(process.args, list)
        if process.returncode == 0:
            self.results[job] = json.loads(output)
            outcome = f"{scientific(rate(self.results[job]))} in {time.perf_counter() - began:.1f} s"
        else:
            self.has_failed = True
            outcome = f"{log}FAILED"
        sys.stderr.write(f"{outcome}: {shlex.join(process.args)}\n")

    def finish_in_turn(self, jobs: list[Job]) -> None:
        for job in jobs:
            self.finish(job)

    def kill_all(self) -> None:
        for process in list(self.processes.values()):
            process.kill()


def run_together(device: str, tiny: bool) -> Result:
    """The first step, which moves each simulation to its part of the GPU, is not timed."""
    import carom

    warnings.simplefilter("ignore", carom.CaromWarning)
    config = tomllib.loads((HERE / "ensemble.toml").read_text())
    replicas, steps = (2, 1) if tiny else (config["sweep"]["replicas"], 20)
    systems = [
        carom.Simulation({"seed": seed, "system": config["system"]}, device=device)
        for seed in range(replicas)
    ]

    def step() -> list[carom.Stage]:
        return carom.run_together(systems, collisions_per_particle=100, progress=False)

    step()
    began = time.perf_counter()
    stages = [stage for _ in range(steps) for stage in step()]
    seconds = time.perf_counter() - began
    return {"collisions_per_second": sum(stage.summary["collisions"] for stage in stages) / seconds}


def chosen_tables(wanted: Callable[[str], bool]) -> list[Table]:
    tables = [
        replace(table, rows=[row for row in table.rows if wanted(f"{table.name}/{row.name}")])
        for table in TABLES
    ]
    return [table for table in tables if table.rows]


def parse_options() -> argparse.Namespace:
    names = "\n".join(f"  {table.name}: {' '.join(row.name for row in table.rows)}" for table in TABLES)
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"A NAME is TABLE, TABLE/ROW or a ROW of every table:\n{names}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("program", help="the path of carom")
    parser.add_argument("--baseline", metavar="PROGRAM", help="another build, to compare each rate with")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="by default all")
    parser.add_argument("--skip", nargs="+", default=[], metavar="NAME", help="such as huge, the 1e8 spheres")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="take the median of N spans")
    parser.add_argument("--device", default="cuda", help="for the GPU's rows")
    parser.add_argument("--tiny", action="store_true", help="try the script on small systems")
    options = parser.parse_args()
    for name in options.only + options.skip:
        if not chosen_tables(lambda path: is_named(path, [name])):
            parser.error(f"no table or row is called {name}")
    return options


def is_named(path: str, names: list[str]) -> bool:
    return any(name == path or name in path.split("/") for name in names)


def main() -> int:
    options = parse_options()
    tables = chosen_tables(
        lambda path: (not options.only or is_named(path, options.only)) and not is_named(path, options.skip)
    )
    rows = [row for table in tables for row in table.rows]
    jobs = list(dict.fromkeys(job for row in rows for job in (row.share_of, row.job) if job))
    program_jobs = [job for job in jobs if job.command != "together"]
    if jobs != program_jobs and not importlib.util.find_spec("carom"):
        print("run_together is left out: Python cannot import carom", file=sys.stderr)
        jobs = program_jobs

    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if any(LAYERS[0] in job.overrides for job in jobs):
            write_layers(folder / LAYERS_FILE, 4 if options.tiny else 63)
        timers = [
            Timer(program, options, folder) for program in (options.program, options.baseline) if program
        ]
        results = timers[0].run(jobs)
        compared = [job for job in program_jobs if any(job == row.job for row in rows)]
        baseline = timers[1].run(compared) if options.baseline else None
    for table in tables:
        print(f"<!-- {table.name} -->\n{markdown(table, results, baseline)}")
    hardware = sorted({result["hardware"] for result in results.values() if "hardware" in result})
    print(f"{time.perf_counter() - began:.0f} s on {'; '.join(hardware)}", file=sys.stderr)
    return int(any(timer.has_failed for timer in timers))


if __name__ == "__main__":
    sys.exit(main())
