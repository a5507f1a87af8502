"""What forward flux and umbrella sampling share: many short walks that run together, and their record.

A walk starts from a fresh copy of a simulation, with particles and a seed that follow from the walk's name
alone. So its outcome depends neither on what runs beside it, nor on where the study was stopped.
"""

import json
import math
import numbers
import os
import threading
import time
import tomllib
import warnings
import zipfile
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from carom import _toml
from carom._arguments import PathLike, to_path
from carom._arrays import Floats
from carom._calls import call
from carom._progress import Bar, Progress, ProgressLike
from carom.errors import CaromWarning, InputError, RunError
from carom.simulation import Simulation, run_together

OrderLike: TypeAlias = Callable[[Simulation], float] | Mapping[str, Any] | None
Name: TypeAlias = tuple[int, ...]
Particles: TypeAlias = dict[str, NDArray[Any]]
"""The arrays in which some particles differ from those of the first simulation."""

# Two for each multiprocessor of a large GPU, and as many as keep a CPU's cores busy.
GPU_WIDTH, CPU_WIDTH = 264, 64
SECONDS_BETWEEN_SAVES = 60
NOT_FOR_A_STEP = (
    "name",
    "collisions",
    "collisions_per_particle",
    "compress",
    "stop",
    "free_energy",
    "measure",
)


class Outcome(NamedTuple):
    """Of one walk."""

    numbers: Floats
    kept: list[Particles]


# It yields a simulation to have it run one step, and is sent its order parameter after that.
Walk: TypeAlias = Generator[Simulation, float, Outcome]


def whole_number(value: int, name: str, least: int) -> int:
    if not isinstance(value, numbers.Integral) or value < least:
        raise InputError(f"{name} must be a whole number from {least} on, not {value!r}")
    return int(value)


def positive_number(value: float, name: str) -> float:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a positive number, not {value!r}")
    return float(value)


def _resume(walk: Walk, order: float | None) -> Simulation | Outcome:
    try:
        return next(walk) if order is None else walk.send(order)
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome


def keys_in_force(simulation: Simulation, own: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that bear on the motion in a stage with its `own`, beside those of the config's `every_stage`."""
    keys = tomllib.loads(simulation._core.merged_keys(_toml.document(own)))["keys"]
    return {name: keys[name] for name in keys if name in own or name not in ("time", "measure", "frames")}


def refuse_bridges(simulation: Simulation, method: str) -> None:
    if any(pair.bridge for pair in simulation.pairs):
        raise InputError(f"{method} needs equilibrium, so it cannot go with wet bridges")


def run_step(simulations: Sequence[Simulation], **keys: Any) -> list[dict[str, Any]]:
    """Gives the stages' summaries."""
    with warnings.catch_warnings():
        # They are about a stage's averages, which a step is too short for.
        warnings.simplefilter("ignore", CaromWarning)
        return [stage.summary for stage in run_together(simulations, progress=False, **keys)]


def _arrays_of(simulation: Simulation) -> Particles:
    """All that a stage can change."""
    fields = simulation._core.read_all()
    return {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}


class Study:
    """Runs walks, and keeps their outcomes by name. It leaves the given simulations as they are."""

    def __init__(
        self,
        simulations: Sequence[Simulation],
        order: OrderLike,
        keys: Mapping[str, Any],
        seed: int,
        checkpoint: PathLike | None,
        settings: Mapping[str, Any],
    ) -> None:
        """`keys` are those of a step. `settings` is all else that a checkpoint must have been made with."""
        given = list(simulations) if isinstance(simulations, Iterable) else []
        if not given or not all(isinstance(each, Simulation) for each in given):
            raise InputError("simulations must be a list of simulations")
        if len({(len(each), len(each.box), each.species_names, each.pairs) for each in given}) > 1:
            raise InputError("the simulations must be of one system: the same number, species and pairs")
        self.keys_in_force = keys_in_force(given[0], keys)
        if refused := self.keys_in_force.keys() & set(NOT_FOR_A_STEP):
            raise InputError(f"{min(refused)} cannot be a key of the steps")
        if isinstance(tether := self.keys_in_force.get("tether"), Mapping) and "points" not in tether:
            raise InputError("a tether needs `points` here, or each step would tie it to a new place")
        self._keys = {**keys, "time": positive_number(keys["time"], "time")}
        self._order = order if callable(order) else None
        if self._order is None:
            if not isinstance(order, Mapping | None):
                raise InputError("order must be a function of a simulation, or a dict of `crystal`'s keys")
            self._keys["measure"] = {"crystal": {**(order or {}), "every": self._keys["time"]}}
        self._template = given[0].copy()
        self._copying = threading.Lock()
        self._fields = _arrays_of(self._template)
        self._seed = whole_number(seed, "seed", 0)
        self.starts = [self.particles_of(each) for each in given]
        self.outcomes: dict[Name, Outcome] = {}
        self._path = None if checkpoint is None else to_path(checkpoint, "checkpoint")
        self._settings = {
            **settings,
            "seed": self._seed,
            # A function cannot be stored, but another one will hardly give the same value.
            "order": None if self._order is None else float(self._order(self._template)).hex(),
            "keys": _toml.document(dict(sorted((self._keys | self.keys_in_force).items()))),
            "simulations": [self._template.summary["seed"], *(each.digest for each in given)],
        }
        if self._path is not None and self._path.exists():
            self._load()

    def random(self, name: Name) -> np.random.Generator:
        """A walk's own random numbers."""
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=name))

    def particles_of(self, simulation: Simulation) -> Particles:
        return {
            name: value
            for name, value in _arrays_of(simulation).items()
            if not np.array_equal(value, self._fields.get(name, ()))
        }

    def place(self, simulation: Simulation, particles: Particles) -> None:
        call(simulation._core.write, {**self._fields, **particles})

    def launch(self, particles: Particles, random: np.random.Generator) -> Simulation:
        """A simulation of these particles, with noise of its own."""
        with self._copying:
            simulation = self._template.copy()
        self.place(simulation, particles)
        simulation.reseed(int(random.integers(2**63)))
        return simulation

    def run(
        self,
        title: str,
        waiting: Callable[[], Iterable[tuple[Name, Callable[[], Walk]]]],
        share_done: Callable[[], float],
        progress: ProgressLike,
    ) -> None:
        """Runs until no walk waits. `waiting` lists those that can begin, the most urgent first."""
        if not isinstance(progress, bool) and not callable(progress):
            raise InputError(f"progress must be True, False or a function, not {type(progress).__name__}")
        bar = Bar()
        show = (bar if progress else None) if isinstance(progress, bool) else progress
        width = CPU_WIDTH if self._template.device == "cpu" else GPU_WIDTH
        walks: dict[Name, Walk] = {}
        ready: dict[Name, Simulation] = {}
        began = saved = time.monotonic()
        steps = collisions = 0
        self._save()
        # Checking new particles lets go of the GIL, so threads shorten the time for which a GPU waits.
        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:

            def go_on(orders: Mapping[Name, float | None]) -> None:
                reached = list(threads.map(_resume, map(walks.__getitem__, orders), orders.values()))
                for name, point in zip(orders, reached, strict=True):
                    if isinstance(point, Outcome):
                        self.outcomes[name] = point
                        del walks[name]
                        ready.pop(name, None)
                    else:
                        ready[name] = point

            try:
                while True:
                    fresh = (one for one in waiting() if one[0] not in walks)
                    if begun := {name: make() for name, make in islice(fresh, width - len(walks))}:
                        walks.update(begun)
                        go_on(dict.fromkeys(begun))
                        continue
                    if not walks:
                        break
                    orders, count = self._step(list(ready.values()))
                    steps, collisions = steps + len(orders), collisions + count
                    go_on(dict(zip(ready, orders, strict=True)))
                    if show is not None:
                        seconds = time.monotonic() - began
                        show(Progress(title, share_done(), steps * self._keys["time"], collisions, seconds))
                    if time.monotonic() - saved > SECONDS_BETWEEN_SAVES:
                        self._save()
                        saved = time.monotonic()
            finally:
                bar.close()
                self._save()

    def _step(self, simulations: list[Simulation]) -> tuple[list[float], int]:
        """Gives their order parameters after it, and the sum of its collisions."""
        summaries = run_step(simulations, **self._keys)
        if self._order is None:
            orders = [float(summary["largest_cluster"]["mean"]) for summary in summaries]
        else:
            orders = [float(self._order(each)) for each in simulations]
        if not np.isfinite(orders).all():
            raise RunError("the order parameter of a simulation is not finite")
        return orders, sum(summary["collisions"] for summary in summaries)

    def _save(self) -> None:
        if self._path is None:
            return
        # One array for each field: a file of many small ones is slow to write.
        pieces: dict[str, list[NDArray[Any]]] = {"numbers": [np.empty(0)]}
        index = []
        for name, (values, kept) in self.outcomes.items():
            pieces["numbers"].append(values)
            for field, array in (item for particles in kept for item in particles.items()):
                pieces.setdefault(field, []).append(array.ravel())
            shapes = [{field: array.shape for field, array in particles.items()} for particles in kept]
            index.append([name, len(values), shapes])
        arrays: dict[str, Any] = {field: np.concatenate(parts) for field, parts in pieces.items()}
        head = json.dumps({"settings": self._settings, "index": index}).encode()
        partial = self._path.with_name(self._path.name + ".partial")
        try:
            with partial.open("wb") as file:
                np.savez(file, head=np.frombuffer(head, np.uint8), **arrays)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self._path)
        except OSError as error:
            raise RunError(f"cannot write the checkpoint {self._path}: {error.strerror}") from error

    def _load(self) -> None:
        assert self._path is not None
        try:
            with np.load(self._path) as file:
                left = dict(file)
            head = json.loads(left["head"].tobytes())

            def take(field: str, shape: Sequence[int]) -> NDArray[Any]:
                taken, left[field] = np.split(left[field], [math.prod(shape)])
                return taken.reshape(shape)

            for name, count, shapes in head["index"]:
                kept = [{field: take(field, shape) for field, shape in one.items()} for one in shapes]
                self.outcomes[tuple(name)] = Outcome(take("numbers", [count]), kept)
            changed = [key for key, value in self._settings.items() if head["settings"].get(key) != value]
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{self._path} is damaged, or is no checkpoint of such a study") from error
        if changed:
            raise InputError(f"{self._path} is of a study with other {changed[0]}; remove it to start again")
