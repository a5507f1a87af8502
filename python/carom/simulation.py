"""Particles that go through stages, one call at a time."""

import dataclasses
import json
import numbers
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from carom import _arrays, _core, _shapes, _toml
from carom._arguments import ConfigLike, PathLike, to_config, to_options, to_overrides
from carom._arrays import Floats, Indices
from carom._calls import call
from carom._progress import ProgressLike
from carom._shapes import Keys
from carom.errors import Error, InputError
from carom.frame import Frame
from carom.pair import Pair, PairLike, by_index, to_pairs
from carom.results import Result
from carom.snapshot import DeviceArray, Snapshot
from carom.stage import Stage

Read = TypeVar("Read")
Given = TypeVar("Given")


class _Field(Generic[Read, Given]):
    """An attribute that reads a copy of a field of the particles, and assigns it."""

    def __init__(self, doc: str, convert: Callable[[Any], Any] = lambda value: value) -> None:
        self.__doc__ = doc
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, simulation: "Simulation | None", owner: type | None = None) -> Read:
        value: Any = self if simulation is None else self._convert(simulation._core.read(self._name))
        return value  # type: ignore[no-any-return]

    def __set__(self, simulation: "Simulation", value: Given) -> None:
        simulation.assign(**{self._name: value})


def _config_for_frame(settings: Mapping[str, Any] | None) -> _core.Config:
    for override in to_overrides(settings):
        key = override.partition("=")[0]
        if key.startswith(("system", "species")) and key not in (
            "system.temperature",
            "system.overlap_tolerance",
        ):
            raise InputError(f"{key} cannot be set: the frame gives the particles and the box")
    # The reader needs a system, and the frame then takes its place.
    return to_config({"system": {"particles": 100, "packing_fraction": 0.1}}, settings, needs_stages=False)


class Simulation:
    """Particles that go through stages. Between calls of `run` they may be read, replaced or copied.

    Calls of `run` give the bits of a config that lists those stages. Arrays that are read are read-only
    copies. An assignment is checked like a start file, and changes nothing if it is refused.

    One thread uses a simulation at a time, and any number of simulations may run at once.
    """

    # So that a misspelt assignment fails.
    __slots__ = ("_core", "_stored_stages", "__weakref__")

    positions = _Field[Floats, ArrayLike]("(N, d), unwrapped. `frame.wrapped_positions` are inside the box.")
    velocities = _Field[Floats, ArrayLike]("(N, d).")
    diameters = _Field[Floats, ArrayLike]("(N,).")
    masses = _Field[Floats, ArrayLike]("(N,).")
    species = _Field[Indices, ArrayLike]("(N,), indices into `species_names`. Names may be assigned too.")
    species_names = _Field[tuple[str, ...], Sequence[str]]("The names of the species.")
    box = _Field[Floats, ArrayLike](
        "(d,), the lengths. Assigned alone, it leaves the wrapped positions as they are."
    )
    boundary = _Field[tuple[str, ...], str | Sequence[str]]('For each axis, "periodic" or "wall".')
    bonds = _Field[Indices, ArrayLike]("(B, 2), the ids that each tether joins.")
    bridges = _Field[Indices, ArrayLike]("(M, 2), the ids of the wet pairs that have a bridge.")
    bond_limits = _Field[Floats, ArrayLike]("(B, 2), each tether's least and greatest length.")
    pairs = _Field[tuple[Pair, ...], Sequence[PairLike]]("Cores and steps, by species.", to_pairs)
    spins = _Field[Floats, ArrayLike]("(N, 3), angular velocities.")
    directions = _Field[Floats, ArrayLike](
        "(N, d), where active particles head. One that has 0 draws its own."
    )
    tilt = _Field[Floats, ArrayLike]("(3,), xy, xz and yz.")
    container = _Field[Keys | None, Keys | None](
        "As in `Frame`.", lambda numbers: _shapes.read_only_keys(numbers, "container")
    )
    obstacles = _Field[tuple[Keys, ...], Sequence[Keys]](
        "As in `Frame`.", lambda numbers: _shapes.read_only_keys(numbers, "obstacles")
    )
    materials = _Field[tuple[Keys, ...], Sequence[Keys]](
        "As in `Frame`.", lambda numbers: _shapes.read_only_keys(numbers, "materials")
    )

    def __init__(
        self,
        config: ConfigLike | Frame,
        *,
        set: Mapping[str, Any] | None = None,
        output: PathLike | None = None,
        force: bool = False,
        resume: bool = False,
        device: str = "auto",
        threads: int | None = None,
        engine: str = "rounds",
        progress: ProgressLike = True,
    ) -> None:
        """Sets up a config's system, or starts from a `Frame`. The config's stages, if it has any, wait.

        The arguments are those of `carom.run`, but there is a result only if `output` or the config names one.
        With a frame, `set` may give "seed", "pair", "system.temperature" and "system.overlap_tolerance".
        """
        options = to_options(output, force, resume, device, threads, engine)
        if isinstance(config, Frame):
            parsed, fields = _config_for_frame(set), config._fields()
        else:
            parsed, fields = to_config(config, set, needs_stages=False), None
        self._core = call(_core.start, parsed, fields, options, progress=progress)
        # The stages before the last, which can change no more, as `result` has read them.
        self._stored_stages: list[dict[str, Any]] = []

    def run(self, *, progress: ProgressLike = True, **keys: Any) -> Stage:
        """Runs a stage with the keys of a [[stage]], as in `run(time=20, measure={"rdf": {}})`.

        With no keys it goes on with a stage that Ctrl-C left open, or else runs the config's next one. A new
        stage takes the place of any that wait.

        Raises:
            InputError: The keys were refused, and nothing has changed.
            RunError: The stage fell short, as at jamming. The particles are those at its end.
        """
        return Stage(call(self._core.run, _toml.document(keys) if keys else None, progress=progress))

    def assign(self, **fields: Any) -> None:
        """Replaces several fields at once, as in `assign(positions=1.1 * sim.positions, box=1.1 * sim.box)`."""
        count, dimensions = len(self), self._core.dimensions()
        convert: dict[str, Callable[[Any, str], Any]] = {
            "positions": lambda given, name: _arrays.to_vectors(given, name, count, dimensions),
            "velocities": lambda given, name: _arrays.to_vectors(given, name, count, dimensions),
            "diameters": lambda given, name: _arrays.to_scalars(given, name, count),
            "masses": lambda given, name: _arrays.to_scalars(given, name, count),
            "species_names": _arrays.to_words,
            "species": lambda given, _: _arrays.to_species(
                given, count, new.get("species_names", self.species_names)
            )[0],
            "box": lambda given, _: _arrays.to_box(given),
            "boundary": lambda given, _: _arrays.to_boundary(given, dimensions),
            "bonds": lambda given, _: _arrays.to_bonds(given, count),
            "bond_limits": lambda given, _: _arrays.to_bond_limits(given, len(new["bonds"])),
            "pairs": lambda given, _: by_index(to_pairs(given), new.get("species_names", self.species_names)),
            "bridges": lambda given, name: _arrays.to_bonds(given, count, name),
            "spins": lambda given, name: _arrays.to_vectors(given, name, count, 3),
            "directions": lambda given, name: _arrays.to_vectors(given, name, count, dimensions),
            "tilt": lambda given, _: _arrays.to_tilt(given),
            **dict.fromkeys(_shapes.NAMES, _shapes.to_numbers),
        }
        if unknown := fields.keys() - convert.keys():
            raise InputError(f"particles have no field {min(unknown)!r}: they have {', '.join(convert)}")
        if fields.keys() & {"bonds", "bond_limits"}:
            fields = {"bonds": self.bonds, **fields}
            if "bond_limits" not in fields:
                fields["bond_limits"] = self._limits_for(_arrays.to_bonds(fields["bonds"], count))
        new: dict[str, Any] = {}
        for name in filter(fields.__contains__, convert):
            new[name] = convert[name](fields[name], name)
        if "box" in new and len(new["box"]) != dimensions:
            raise InputError(
                f"box must list {dimensions} lengths; only a whole frame can change the dimensions"
            )
        call(self._core.write, new)

    def _limits_for(self, bonds: Indices) -> Floats | None:
        """The present limits, if there is no doubt which of them each of these bonds should have."""
        limits = self.bond_limits
        if np.array_equal(bonds, self.bonds):
            return limits
        return limits[0] if len(limits) > 0 and (limits == limits[0]).all() else None

    @property
    def frame(self) -> Frame:
        """All fields at once. Assigning one may change the number of particles, and leaves the time as it is."""
        return Frame._from_library({**self._core.read_all(), "time": self.time, "step": self._core.stages()})

    @frame.setter
    def frame(self, frame: Frame) -> None:
        if not isinstance(frame, Frame):
            raise InputError(f"frame must be a carom.Frame, not {type(frame).__name__}")
        none = np.empty((0, 3))
        call(self._core.write, {"spins": none, "directions": none, "vibration": none, **frame._fields()})

    def snapshot(self) -> Snapshot:
        """The particles in the device's memory, as in `cupy.from_dlpack(sim.snapshot().positions)`."""
        arrays = {name: DeviceArray(array) for name, array in call(self._core.snapshot).items()}
        return Snapshot(self.device, self.box, **arrays)

    def __len__(self) -> int:
        return self._core.particles()

    @property
    def time(self) -> float:
        """The sum of all stages' times."""
        return self._core.time()

    @property
    def digest(self) -> str:
        """A hash of every flight. After a stage, that of a config that ends with it."""
        return self._core.digest()

    @property
    def device(self) -> str:
        """Where it ran last: "cpu" or "cuda:N"."""
        return self._core.device()

    @property
    def summary(self) -> dict[str, Any]:
        """Of every stage that has begun, as `carom run --json` prints it."""
        summary: dict[str, Any] = json.loads(self._core.summary(0))
        return summary

    @property
    def config(self) -> dict[str, Any]:
        """The config, with the stages that have begun and then those that wait."""
        return tomllib.loads(self._core.config())

    @property
    def has_next_stage(self) -> bool:
        """Whether `run()` without keys has a stage to run."""
        return self._core.has_next_stage()

    def result(self) -> Result:
        """Brings the result file up to date, and opens it."""
        if (path := self._core.output()) is None:
            raise InputError("the simulation has no result file: give output= when you make it")
        call(self._core.flush)
        summary = json.loads(self._core.summary(len(self._stored_stages)))
        if not summary["stages"]:
            raise InputError(f"{path} is written only once a stage has begun")
        *ended, last = summary["stages"]
        self._stored_stages += ended
        return Result._with_summary(path, {**summary, "stages": [*self._stored_stages, last]})

    def copy(self) -> Self:
        """An independent simulation with the same past and the same random numbers ahead, and no result file."""
        copy = object.__new__(type(self))
        copy._core = call(self._core.copy)
        return copy

    def reseed(self, number: int) -> None:
        """Gives the stages that follow random numbers of their own, which depend on the seed and `number`.

        Copies then part ways wherever a stage draws any, as a thermostat does. Before the first stage, it also
        draws the velocities again, unless they were given.
        """
        if not isinstance(number, numbers.Integral) or not 0 <= int(number) < 2**64:
            raise InputError(f"reseed takes a whole number from 0 to 2^64 - 1, not {number!r}")
        call(self._core.reseed, int(number))

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()

    def __reduce__(self) -> str:
        raise TypeError("a carom.Simulation cannot be pickled, but its frame can")

    def close(self) -> None:
        """Completes the result file, and frees it and the device's memory. The end of a `with` does so too."""
        call(self._core.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        try:
            return f"<carom.Simulation: {len(self)} particles on {self.device}, at time {self.time:.9g}>"
        except Error as error:
            return f"<carom.Simulation: {error}>"

    def _repr_html_(self) -> str | None:
        try:
            frame = self.frame
            if self._core.was_brownian():
                frame = dataclasses.replace(frame, velocities=None)
        except Error:
            # It is closed or in use, and the notebook then shows the repr, which says so.
            return None
        return frame._repr_html_()


def run_together(
    simulations: Iterable[Simulation], *, progress: ProgressLike = True, **keys: Any
) -> list[Stage]:
    """Runs a stage of every simulation at once, and gives what each one's own `run` would.

    Small systems share a GPU, a thread block each, or else the CPU's cores. With no keys, each goes on with
    its open or next stage; one that has none gives its last again. If some fail, the rest go on, and the first
    error is raised at the end.
    """
    listed = list(simulations) if isinstance(simulations, Iterable) else None
    if listed is None or not all(isinstance(each, Simulation) for each in listed):
        raise InputError("run_together takes a list of simulations")
    if len(set(map(id, listed))) < len(listed):
        raise InputError("a simulation is listed twice: list a copy() of it")
    cores = [each._core for each in listed]
    stages = call(_core.run_together, cores, _toml.document(keys) if keys else None, progress=progress)
    return [Stage(stage) for stage in stages]
