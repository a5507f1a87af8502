"""Forward flux and umbrella sampling, on disks so few that a plain run sees the same events."""

import math

import carom
import numpy as np
import pytest

BATH = {"thermostat": {"temperature": 1, "kick_rate": 1}}
SIDE = 4.0


def disks(count, particles=2, device="cpu"):
    system = {"particles": particles, "box": [SIDE, SIDE], "boundary": ["wall", "wall"]}
    return [carom.Simulation({"seed": seed, "system": system}, device=device) for seed in range(count)]


def height(simulation):
    return simulation.positions[:, 1].mean()


def small_flux(simulations, **more):
    keys = {"basin": 1.2, "time": 0.5, "flux_time": 10, "trials": 4, "repeats": 2, "order": height, **BATH}
    return carom.forward_flux(simulations, [1.5, 2.0, 2.3], **{**keys, **more})


def small_umbrella(simulations, **more):
    keys = {"stiffness": 2, "time": 0.7, "rounds": 50, "order": height}
    return carom.umbrella(simulations, [1.5, 2.5], **{**keys, **more})


def test_copies_part_ways_only_if_reseeded(fluid):
    original = carom.Simulation(fluid)
    original.run(time=0.1)
    copies = [original.copy() for _ in range(4)]
    for copy, number in zip(copies[1:], [1, 2, 1], strict=True):
        copy.reseed(number)
        assert copy.digest == original.digest
    carom.run_together([original, *copies], time=0.5, **BATH)
    digests = [each.digest for each in copies]
    assert digests[0] == original.digest and digests[1] == digests[3] and len(set(digests)) == 3
    with pytest.raises(carom.InputError, match="whole number"):
        original.reseed(-1)


def test_forward_flux_gives_the_rate_of_a_plain_run():
    keys = {"time": 0.5, "gravity": [0, -1], **BATH}
    [plain] = disks(1)
    heights = np.empty(4000)
    for step in range(len(heights)):
        plain.run(**keys)
        heights[step] = height(plain)
    sides = np.where(heights < 1.2, -1, heights >= 2.5)
    last = sides[np.maximum.accumulate(np.where(sides != 0, np.arange(len(sides)), 0))]
    passages = np.count_nonzero(np.diff(last) == 2)
    expected = passages / (keys["time"] * np.count_nonzero(last == -1))

    found = carom.forward_flux(
        disks(8), [1.5, 2, 2.5], basin=1.2, flux_time=50, trials=16, order=height, **keys
    )
    assert found.error < 0.35 * found.rate
    assert found.rate == pytest.approx(expected, abs=3 * math.hypot(found.error, expected / passages**0.5))
    assert found.rates[0] > 3 * found.rate and found.repeats.mean() == pytest.approx(found.rate)


@pytest.mark.filterwarnings("ignore:the windows wander")
def test_umbrella_sampling_gives_the_barometric_law():
    edges, weight = np.linspace(0.5, SIDE - 0.5, 7), 4.0
    keys = {"stiffness": 4, "time": 0.25, "rounds": 600, "bins": edges, "gravity": [0, -weight]}
    found = carom.umbrella(disks(6, particles=1), np.linspace(1, 4.5, 6), order=height, **keys)
    shares = -np.diff(np.exp(-weight * edges))
    exact = -np.log(shares / shares.sum())
    assert exact[-1] > 10 and found.error[-1] < 0.1 * exact[-1]
    assert (np.abs(found.free_energy - exact) < 3.5 * found.error).all()


@pytest.mark.filterwarnings("ignore::carom.CaromWarning")
@pytest.mark.parametrize(("study", "result"), [(small_flux, "rates"), (small_umbrella, "samples")])
def test_a_stopped_study_ends_with_the_same_bits(study, result, monkeypatch):
    reports = []
    whole = study(disks(2), progress=reports.append)
    shares = [report.fraction for report in reports]
    assert shares == sorted(shares) and reports[-1].collisions > 0

    def stop(report):
        if report.fraction > 0.45:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study(disks(2), checkpoint="study.npz", progress=stop)
    monkeypatch.setattr("carom._walks.CPU_WIDTH", 1)
    rest = []
    resumed = study(disks(2), checkpoint="study.npz", progress=rest.append)
    assert rest[0].fraction > 0.45
    np.testing.assert_array_equal(getattr(resumed, result), getattr(whole, result))
    with pytest.raises(carom.InputError, match="other seed"):
        study(disks(2), checkpoint="study.npz", seed=2)
    with pytest.raises(carom.InputError, match="other order"):
        study(disks(2), checkpoint="study.npz", order=lambda each: each.positions[:, 0].mean())
    with open("study.npz", "r+b") as file:
        file.truncate(200)
    with pytest.raises(carom.InputError, match="damaged"):
        study(disks(2), checkpoint="study.npz")


@pytest.mark.filterwarnings("ignore::carom.CaromWarning")
@pytest.mark.filterwarnings("ignore::carom.CaromWarning")
def test_a_study_keeps_the_pairs():
    pair = {"steps": [[1.5, -1]]}
    config = {"system": {"particles": 2, "box": [8, 8], "boundary": ["wall", "wall"]}, "pair": [pair]}
    given = carom.Simulation(config, device="cpu")
    seen = set()

    def order(simulation):
        seen.add(simulation.pairs)
        return height(simulation)

    small_umbrella([given, given], order=order)
    assert seen == {given.pairs}


@pytest.mark.filterwarnings("ignore::carom.CaromWarning")
def test_the_keys_of_every_stage_count_as_given():
    config = {"system": {"particles": 2, "box": [SIDE, SIDE], "boundary": ["wall", "wall"]}}
    shared = [
        carom.Simulation({"seed": seed, **config, "every_stage": BATH}, device="cpu") for seed in range(2)
    ]
    with pytest.raises(carom.InputError, match="thermostat=False"):
        small_umbrella(shared)
    plain = small_umbrella(disks(2))
    np.testing.assert_array_equal(small_umbrella(shared, thermostat=False).samples, plain.samples)
    assert small_flux(shared, thermostat=None).rate == small_flux(disks(2)).rate

    wells = {**config, "pair": [{"steps": [[1.5, -1]]}], "every_stage": {"gravity": [0, -1]}}
    with pytest.raises(carom.InputError, match="every_stage.gravity"):
        carom.replica_exchange([carom.Simulation(wells) for _ in range(2)], [1, 2], rounds=1, time=1)


def test_tethers_without_points_and_wet_bridges_are_refused():
    with pytest.raises(carom.InputError, match="needs `points`"):
        small_flux(disks(2), tether={"length": 1})
    wet = disks(2)
    for each in wet:
        each.pairs = [{"bridge": {"distance": 1.2, "energy": 0.1}}]
    with pytest.raises(carom.InputError, match="wet bridges"):
        small_umbrella(wet)
    with pytest.raises(carom.InputError, match="wet bridges"):
        carom.replica_exchange(wet, [1, 2], rounds=1, time=1)


def test_a_gpu_gives_the_same_bits(gpu):
    np.testing.assert_array_equal(small_flux(disks(2, device=gpu)).rates, small_flux(disks(2)).rates)
    np.testing.assert_array_equal(
        small_umbrella(disks(2, device=gpu)).samples, small_umbrella(disks(2)).samples
    )


@pytest.mark.filterwarnings("ignore::carom.CaromWarning")
def test_the_order_is_the_largest_cluster_by_default():
    crystal = carom.Simulation({"system": {"particles": 108, "packing_fraction": 0.65, "start": "fcc"}})
    found = carom.umbrella([crystal], [100], stiffness=0.01, time=0.01, rounds=25)
    assert found.order.tolist() == [108] and found.free_energy.tolist() == [0]


@pytest.mark.parametrize(
    ("study", "keys", "error", "message"),
    [
        (small_flux, {"thermostat": False}, carom.InputError, "needs noise"),
        (small_flux, {"basin": 2}, carom.InputError, "interfaces that rise"),
        (small_flux, {"repeats": 3}, carom.InputError, "as many simulations"),
        (small_flux, {"collisions": 5}, carom.InputError, "collisions cannot be a key"),
        (small_flux, {"basin": 0}, carom.RunError, "ever in the basin"),
        (small_flux, {"order": lambda _: 0}, carom.RunError, "nothing reached the interface at 1.5"),
        (small_flux, {"order": lambda _: math.nan}, carom.RunError, "not finite"),
        (small_umbrella, {"restitution": 0.9}, carom.InputError, "cannot go with restitution"),
        (small_umbrella, {"rounds": 5}, carom.InputError, "20 rounds or more"),
        (small_umbrella, {"stiffness": 500, "time": 0.2, "discard": 30}, carom.RunError, "do not overlap"),
    ],
)
def test_what_cannot_work_is_refused(study, keys, error, message):
    with pytest.raises(error, match=message):
        study(disks(2), **keys)
