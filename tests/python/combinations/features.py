"""Draws a config that combines features at random.

A feature joins with one function here. If it has a key with a unit, that goes in units.py.
"""

import random
from dataclasses import dataclass, field

FEATURES = []
TIME = 8.0


@dataclass
class Case:
    """A config, and what physics says of its last stage. Axes are indices, and "up" is the last."""

    dimensions: int
    config: dict
    features: list = field(default_factory=list)
    # The axes along which something takes momentum from the particles, or gives them some.
    held: set = field(default_factory=set)
    # The components of a mean flow, and the axes along which the particles' surroundings vary.
    flowing: set = field(default_factory=set)
    uneven: set = field(default_factory=set)
    # Whether velocities change only at the log's events, or by gravity.
    ballistic: bool = True
    # Whether the dynamics draws random numbers.
    noisy: bool = False

    @property
    def system(self):
        return self.config["system"]

    @property
    def stage(self):
        return self.config["stage"][-1]

    @property
    def up(self):
        return self.dimensions - 1

    @property
    def axes(self):
        return set(range(self.dimensions))

    @property
    def walled(self):
        return {axis for axis in self.axes if self.system["boundary"][axis] == "wall"}

    def vector(self, axis, length):
        return [length if k == axis else 0.0 for k in range(self.dimensions)]

    def close(self, axis):
        self.system["boundary"][axis] = "wall"
        self.held.add(axis)
        self.uneven.add(axis)

    def wall(self, side):
        """Closes the box above and below, and names one of those walls."""
        self.close(self.up)
        return f"{'xyz'[self.up]}_{side}"

    def set_wall(self, side, **keys):
        self.stage.setdefault("wall", {}).setdefault(self.wall(side), {}).update(keys)

    def obstruct(self, axes):
        self.held |= axes
        self.uneven |= axes


def feature(chance, without=()):
    """`without` names earlier features that the manual forbids with this one, or that it would run into."""

    def register(function):
        FEATURES.append((function, chance, set(without)))
        return function

    return register


@feature(0.4)
def mixture(case, rng):
    case.config["species"][0]["count"] -= 20
    case.config["species"].append(
        {"name": "B", "count": 20, "diameter": 1.25, "mass": rng.choice([0.3, 5.0])}
    )


@feature(0.25)
def spread_of_sizes(case, rng):
    case.config["species"][0].update(sizes={"distribution": "uniform", "spread": 0.15}, mass_density=2.0)
    del case.config["species"][0]["mass"]


@feature(0.15)
def steps(case, rng):
    case.config["pair"] = [{"steps": rng.choice([[[1.3, -0.7]], [[1.15, -0.5], [1.4, 0.4]]])}]


@feature(0.1, without=["steps"])
def bridges(case, rng):
    case.config["pair"] = [{"bridge": {"distance": 1.15, "energy": 0.3}}]


@feature(0.15)
def chains(case, rng):
    case.config["chain"] = [{"count": 5, "length": 4, "sequence": ["A"], "bond": [0.9, 1.2]}]


@feature(0.15)
def slit(case, rng):
    case.close(case.up)


@feature(0.1)
def side_walls(case, rng):
    case.close(0)


@feature(0.12)
def thermal_wall(case, rng):
    case.stage["wall_temperature"] = {case.wall(rng.choice(["low", "high"])): 1.5}
    case.held |= case.axes
    case.noisy = True


@feature(0.1, without=["thermal_wall"])
def lossy_wall(case, rng):
    case.set_wall("low", restitution=0.8, friction=0.4)
    case.held |= case.axes


@feature(0.12, without=["side_walls"])
def sliding_walls(case, rng):
    for side, speed in [("low", -2.0), ("high", 3.0)]:
        case.set_wall(side, velocity=case.vector(0, speed))
        if case.wall(side) not in case.stage.get("wall_temperature", {}):
            case.set_wall(side, tangential_restitution=0.5)
    case.held |= case.axes
    case.flowing.add(0)


@feature(0.1)
def vibration(case, rng):
    case.set_wall(rng.choice(["low", "high"]), vibration={"amplitude": 0.2, "frequency": 0.75})
    case.flowing.add(case.up)


@feature(0.1, without=["sliding_walls", "vibration"])
def piston(case, rng):
    case.set_wall(rng.choice(["low", "high"]), velocity=case.vector(case.up, rng.choice([-0.08, 0.08])))
    case.flowing.add(case.up)


WALLS = ["slit", "thermal_wall", "lossy_wall", "sliding_walls", "vibration", "piston"]


@feature(0.12, without=[*WALLS, "side_walls"])
def container(case, rng):
    is_tube = case.dimensions == 3 and rng.random() < 0.6
    across = {1, 2} if is_tube else case.axes
    width = 1.15 * case.system["box"][-1]
    for axis in across:
        case.system["box"][axis] = width
        case.close(axis)
    case.system["container"] = {"shape": "cylinder", "axis": "x"} if is_tube else {"shape": "sphere"}


@feature(0.15)
def obstacle(case, rng):
    is_rod = case.dimensions == 3 and "container" not in case.features and rng.random() < 0.5
    shape = {"shape": "cylinder", "axis": "y"} if is_rod else {"shape": "sphere"}
    case.config["obstacle"] = [{**shape, "diameter": 2.5}]
    case.obstruct({0, 2} if is_rod else case.axes)


@feature(0.06, without=["container", "obstacle", "piston", "vibration"])
def false_ceiling(case, rng):
    case.close(case.up)
    centre = case.vector(case.up, case.system["box"][-1] - 1.5)
    case.config["obstacle"] = [{"shape": "plane", "centre": centre, "normal": case.vector(case.up, -1.0)}]


@feature(0.12)
def fixed_particles(case, rng):
    case.config["species"].append({"name": "pin", "count": 6, "diameter": 1.0, "mass": 1.0, "fixed": True})
    if "chains" in case.features:
        case.config["chain"][0]["sequence"] = ["pin", "A", "A", "A"]
    case.obstruct(case.axes)


@feature(0.15)
def gravity_to_a_floor(case, rng):
    if "container" not in case.features:
        case.close(case.up)
    case.stage["gravity"] = case.vector(case.up, -0.25)
    case.flowing.add(case.up)


@feature(0.15, without=["side_walls"])
def gravity_along_x(case, rng):
    case.stage.setdefault("gravity", case.vector(0, 0.0))[0] = 0.4
    case.flowing.add(0)


@feature(0.25)
def restitution(case, rng):
    case.stage["restitution"] = rng.choice([0.9, 0.97, {"value": 0.9, "at_speed": 1.5}])


@feature(0.1)
def delta(case, rng):
    case.stage["delta"] = 0.02


@feature(0.2)
def friction(case, rng):
    case.stage.update(rng.choice([{"friction": 0.1}, {"tangential_restitution": 0.9}]))
    # Surfaces are as rough as the particles.
    if case.held:
        case.held |= case.axes


@feature(0.25)
def thermostat(case, rng):
    case.stage["thermostat"] = {"temperature": 1.25, "kick_rate": 0.4}
    case.held |= case.axes
    case.noisy = True


IN_THE_WAY = ["obstacle", "false_ceiling", "fixed_particles"]
MOVING = ["sliding_walls", "vibration", "piston"]


@feature(
    0.15, without=[*WALLS, *IN_THE_WAY, "side_walls", "container", "gravity_to_a_floor", "gravity_along_x"]
)
def shear(case, rng):
    case.stage["shear_rate"] = rng.choice([-0.2, 0.4])
    case.ballistic = False


@feature(0.15, without=[*IN_THE_WAY, *MOVING, "shear", "gravity_along_x"])
def compression(case, rng):
    along = {} if "container" in case.features or rng.random() < 0.5 else {"axes": ["xyz"[case.up]]}
    case.stage["compress"] = {"packing_fraction": 0.6, "rate": 0.005, **along}
    case.ballistic = False


@feature(0.12, without=[*IN_THE_WAY, *MOVING, "shear", "compression", "container", "gravity_along_x"])
def barostat(case, rng):
    along = {"axes": ["xyz"[case.up]]} if rng.random() < 0.5 else {}
    case.stage["barostat"] = {"pressure": 0.8, **along}
    case.ballistic = False
    case.noisy = True


@feature(
    0.12,
    without=[
        *IN_THE_WAY,
        *MOVING,
        "shear",
        "steps",
        "bridges",
        "chains",
        "gravity_to_a_floor",
        "gravity_along_x",
    ],
)
def swaps(case, rng):
    if "spread_of_sizes" not in case.features:
        spread_of_sizes(case, rng)
    case.stage["swap"] = {"every": 0.5}
    case.ballistic = False
    case.noisy = True


@feature(0.1, without=[*MOVING, "shear", "compression", "barostat", "swaps"])
def tethers(case, rng):
    case.stage["tether"] = {"length": 1.5, "particles": list(range(0, 40, 3))}
    case.obstruct(case.axes)


def some_species(case, rng):
    return {"species": ["A"]} if "swaps" not in case.features and rng.random() < 0.4 else {}


@feature(0.1)
def langevin(case, rng):
    case.stage["langevin"] = {"temperature": 1.25, "damping_rate": 0.5, **some_species(case, rng)}
    case.held |= case.axes
    case.ballistic = False
    case.noisy = True


@feature(0.1)
def white_noise(case, rng):
    case.stage["white_noise"] = {"heating_rate": 0.1, **some_species(case, rng)}
    case.ballistic = False
    case.noisy = True


NEED_INERTIA = ["thermal_wall", "lossy_wall", "sliding_walls", "restitution", "friction", "thermostat"]


@feature(0.08, without=[*NEED_INERTIA, "bridges", "delta", "langevin", "white_noise"])
def brownian(case, rng):
    case.stage["brownian"] = {"diffusion": 0.125, "temperature": 1.25}
    case.held |= case.axes
    case.ballistic = False
    case.noisy = True


@feature(0.08, without=["barostat", "swaps"])
def active(case, rng):
    if not {"brownian", "langevin"} & set(case.features):
        langevin(case, rng)
    case.stage["active"] = {"speed": 1.0, "rotational_diffusion": 0.5}
    if "species" in case.stage.get("langevin", {}):
        case.stage["active"]["species"] = ["A"]


@feature(0.08, without=["barostat", "swaps", "side_walls", "container", "shear"])
def force(case, rng):
    case.stage["force"] = {"A": case.vector(0, 0.25)}
    case.held.add(0)
    case.flowing.add(0)
    case.ballistic = False


@feature(0.3)
def earlier_stage(case, rng):
    case.config["stage"].insert(0, {**case.stage, "name": "before", "time": 1.5})


def draw(seed):
    """Seeds take turns to insist on a feature, so that any len(FEATURES) in a row have them all."""
    rng = random.Random(seed)
    dimensions = rng.choice([2, 3])
    config = {
        "seed": seed,
        "system": {
            "box": [15.0, 17.0] if dimensions == 2 else [6.5, 6.0, 7.5],
            "boundary": ["periodic"] * dimensions,
            "temperature": 1.0,
        },
        "species": [{"name": "A", "count": 96, "diameter": 1.0, "mass": 1.0}],
        "stage": [{"name": "tested", "time": TIME}],
    }
    case = Case(dimensions, config)
    wanted, _, unwanted = FEATURES[seed % len(FEATURES)]
    chosen = {wanted.__name__}
    # In a random order, or the early features would crowd out the late ones.
    for function, chance, without in rng.sample(FEATURES, len(FEATURES)):
        name = function.__name__
        if rng.random() < chance and name not in unwanted and not without & chosen:
            chosen.add(name)
            unwanted = unwanted | without
    for function, _, _ in FEATURES:
        if function.__name__ in chosen:
            function(case, rng)
            case.features.append(function.__name__)
    return case
