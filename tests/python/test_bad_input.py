"""Whatever is passed, a call works or raises Carom's own error, and a refusal changes nothing."""

import contextlib
import random

import carom
import numpy as np
import pytest

LOOP = []
LOOP.append(LOOP)
# fmt: off
ODD = [
    None, True, -1, 0, 2**63, 10**400, -0.0, 1e308, 1e-320, np.nan, np.inf, 1j, "", "a\0b", "\udcff", '"\n[x', "\x7f",
    b"x", [], [[]], [None], [[1, 2], [3]], ["a"], {}, {1: 2}, {"": {}}, LOOP, range(10**12), object(), print,
    np.zeros((0, 3)), np.zeros((4, 0)), np.zeros((4, 3)), np.zeros((4, 3, 1)), np.ones((5, 3)), np.full((4, 3), np.nan),
    np.full((4, 3), 1e300), np.full(4, -1), np.full(4, 2**32), np.full(4, 1e49), np.full(3, 1e-49), np.ones(2),
    np.ones((4, 3), complex), np.array(None), np.ma.masked_all(4), np.broadcast_to(1.0, (10**12, 3)),
]
# fmt: on
FOUR = {"system": {"particles": 4, "packing_fraction": 0.3, "start": "fcc"}}
FIELDS = ["positions", "velocities", "diameters", "masses", "species", "species_names", "box", "boundary"]

pytestmark = pytest.mark.filterwarnings("ignore::carom.CaromWarning")


def runs_or_says_why(sim):
    with contextlib.suppress(carom.Error):
        sim.run(collisions=5, time=1)


@pytest.mark.parametrize("field", [*FIELDS, "frame"])
def test_assignments(field):
    original = carom.Simulation(FOUR)
    refused = 0
    for odd in ODD:
        sim = original.copy()
        try:
            setattr(sim, field, odd)
        except carom.InputError:
            refused += 1
            assert sim.digest == original.digest
        runs_or_says_why(sim)
    assert refused >= len(ODD) - 5


def test_frames():
    good = carom.Simulation(FOUR).frame._fields()
    choice = random.Random(1).choice
    changes = [{field: odd} for field in good for odd in ODD]
    for change in changes + [choice(changes) | choice(changes) for _ in range(200)]:
        with contextlib.suppress(carom.InputError):
            runs_or_says_why(carom.Simulation(carom.Frame(**good | change)))


@pytest.mark.parametrize("key", ["name", "restitution", "gravity", "measure", "frames", "progress", "timme"])
def test_stage_keys(key):
    sim = carom.Simulation(FOUR)
    for odd in ODD:
        before = sim.digest
        try:
            sim.run(collisions=2, **{key: odd})
        except carom.InputError:
            assert sim.digest == before


@pytest.mark.parametrize("option", ["config", "set", "output", "force", "device", "threads", "engine"])
def test_options(option):
    for odd in ODD:
        with contextlib.suppress(carom.InputError):
            runs_or_says_why(carom.Simulation(**{"config": FOUR, option: odd}))


def test_run_together():
    sim = carom.Simulation(FOUR)
    for listed in (None, sim, [sim, None], [sim, sim]):
        with pytest.raises(carom.InputError):
            carom.run_together(listed, time=1)
    assert sim.time == 0


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("positions", np.ones((4, 3)), "overlap"),
        ("velocities", np.ones((3, 4)), r"must have the shape \(4, 3\), not \(3, 4\)"),
        ("masses", [1, 1, -1, 1], "particle 2 has the mass -1"),
        ("species", 0.5, "cannot be of the type float64"),
        ("species", 2**32, "from 0 to 0, and one is 4294967296"),
        ("species", "B", "no species 'B': there are A"),
        ("box", [5, 5], "must list 3 lengths"),
    ],
)
def test_a_refusal_names_its_cause(field, value, message):
    with pytest.raises(carom.InputError, match=message):
        setattr(carom.Simulation(FOUR), field, value)
