"""The simulations of wells, shoulders, mixtures and chains, sized for one CPU core."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from studies import Bench, Result, mean_and_error

# Our names for the published quantities.
KEYS = {
    "pressure": "pressure",
    "Z": "Z",
    "pair energy a particle": "pair_energy",
    "pair energy a chain": "pair_energy",
    "liquid density": "liquid_density",
    "vapour density": "vapour_density",
}


@dataclass
class Model:
    """A state in published.csv, and how to simulate it."""

    system: str
    state: str
    particles: int
    # What follows [system] in the config.
    text: str
    temperature: float
    settling: float
    production: float
    quantities: tuple[str, ...]
    # Kicks keep the temperature of a system with steps. Frequent ones shorten the correlation of its
    # energy, and rare ones leave diffusion fast.
    kick_rate: float = 0
    beads: int = 1
    measure: str = ""
    # Several give the error from their scatter, where one run is too short to know its own.
    seeds: int = 1


def simulate(model: Model, bench: Bench) -> Iterator[Result]:
    def stage(time: float, kick_rate: float) -> str:
        bath = f"thermostat = {{ temperature = {model.temperature}, kick_rate = {kick_rate} }}\n"
        return f"[[stage]]\ntime = {time * bench.effort}\n{bath if kick_rate else ''}"

    config = bench.program.folder / "model.toml"
    config.write_text(
        f"[system]\ntemperature = {model.temperature}\n{model.text}\n"
        + stage(model.settling, model.kick_rate)
        + stage(model.production, model.kick_rate)
        + model.measure
    )
    summaries = [bench.run(config, 10, f"seed={1 + k}")[0] for k in range(model.seeds)]
    for quantity in model.quantities:
        estimates = [summary[KEYS[quantity]] for summary in summaries]
        mean, scatter = mean_and_error([estimate["mean"] for estimate in estimates])
        error = scatter if model.seeds > 1 else estimates[0]["error"]
        factor = model.beads if quantity.endswith("a chain") else 1
        key = (model.system, model.state, "", quantity)
        yield Result(key, model.particles, factor * mean, error and factor * error)


def step(energy: float) -> str:
    return f"[[pair]]\nsteps = [[1.5, {energy}]]"


MODELS = {
    "well-shallow": Model(
        "square well",
        "depth 0.5, kT 1, packing fraction 0.35",
        2048,
        f"particles = 2048\npacking_fraction = 0.35\n{step(-0.5)}",
        1,
        20,
        400,
        ("pressure", "pair energy a particle"),
        kick_rate=3,
    ),
    "well-dense": Model(
        "square well",
        "depth 1, kT 3, number density 0.8",
        4096,
        f"particles = 4096\nnumber_density = 0.8\n{step(-1)}",
        3,
        8,
        100,
        ("pressure",),
        kick_rate=8,
    ),
    "well-slab": Model(
        "square well",
        "depth 1, kT 0.9, coexistence",
        1500,
        f"particles = 1500\nbox = [11, 11, 44]\n"
        f"slab = {{ number_density = 0.69, outside = {{ number_density = 0.014 }} }}\n{step(-1)}",
        0.9,
        250,
        2500,
        ("liquid density", "vapour density"),
        kick_rate=0.05,
        measure="measure.slab = {}",
        seeds=8,
    ),
    "shoulder": Model(
        "square shoulder",
        "height 1, kT 1.4965, packing fraction 0.3",
        2048,
        f"particles = 2048\npacking_fraction = 0.3\n{step(1)}",
        1.4965,
        20,
        400,
        ("pressure", "pair energy a particle"),
        kick_rate=3,
    ),
    "widom-rowlinson": Model(
        "Widom-Rowlinson",
        "equimolar, number density 0.5",
        4000,
        "number_density = 0.5\n"
        + "".join(f"[[species]]\nname = '{name}'\ncount = 2000\n" for name in "AB")
        + "".join(f"[[pair]]\nspecies = ['{name}', '{name}']\ncore = 0\n" for name in "AB"),
        1,
        100,
        2000,
        ("Z",),
    ),
    "chains-well": Model(
        "square-well 10-mers",
        "bonds 0.85 to 1.15, depth 0.5, kT 1, packing fraction 0.35",
        2000,
        f"packing_fraction = 0.35\n[[chain]]\ncount = 200\nlength = 10\nbond = [0.85, 1.15]\n{step(-0.5)}",
        1,
        150,
        800,
        ("pressure", "pair energy a chain"),
        kick_rate=0.5,
        beads=10,
    ),
    "chains-hard": Model(
        "hard 8-mers",
        "bonds 0.95 to 1.05, kT 1, packing fraction 0.3",
        2000,
        "packing_fraction = 0.3\n[[chain]]\ncount = 250\nlength = 8\nbond = [0.95, 1.05]",
        1,
        100,
        800,
        ("pressure",),
    ),
}

STUDIES: dict[str, Callable[[Bench], Iterator[Result]]] = {
    name: partial(simulate, model) for name, model in MODELS.items()
}
