import copy
import dataclasses
import pickle

import carom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

STAGES = [{"time": 2}, {"name": "kept", "time": 3, "restitution": 0.9, "measure": {"rdf": {}}}]
FIELDS = ["positions", "velocities", "diameters", "masses", "species", "box", "boundary", "species_names"]


def test_stages_give_the_bits_of_a_config(mixture):
    whole = carom.run({**mixture, "stage": STAGES})
    sim = carom.Simulation(mixture)
    stages = [sim.run(**keys) for keys in STAGES]
    assert sim.digest == whole.digest
    assert sim.time == 5
    assert sim.config["stage"] == whole.config["stage"]
    assert stages[1].summary["Z"] == whole.summary["stages"][1]["Z"]
    for column, values in whole.table("rdf").items():
        assert_array_equal(stages[1].table("rdf")[column], values)
    for field in FIELDS:
        assert_array_equal(getattr(sim, field), getattr(whole.frames[-1], field))


def test_a_configs_stages_wait(fluid):
    sim = carom.Simulation({**fluid, "stage": STAGES})
    assert [sim.run().summary["name"], sim.run().summary["name"]] == ["stage0", "kept"]
    assert not sim.has_next_stage
    with pytest.raises(carom.InputError, match="every stage"):
        sim.run()


def test_two_spheres_swap_their_velocities():
    frame = carom.Frame([[2, 5, 5], [6, 5, 5]], [10, 10, 10], velocities=[[1, 0, 0], [-2, 0, 0]])
    sim = carom.Simulation(frame)
    assert sim.run(time=3).summary["collisions"] == 1
    assert_allclose(sim.velocities[:, 0], [-2, 1])
    assert_allclose(sim.positions[:, 0], [-1, 6])
    assert_allclose(sim.frame.wrapped_positions[:, 0], [9, 6])
    assert_array_equal(sim.frame.images[:, 0], [-1, 0])


def test_reversed_velocities_retrace_the_path(fluid):
    sim = carom.Simulation(fluid)
    start = sim.positions
    assert sim.run(time=0.3).summary["collisions"] > 50
    sim.velocities = -sim.velocities
    sim.run(time=0.3)
    assert_allclose(sim.positions, start, atol=1e-9)


def test_assigning_what_was_read_changes_no_bit(mixture):
    sim = carom.Simulation(mixture)
    sim.run(time=30)
    assert sim.frame.images.any()
    twin = sim.copy()
    for field in [*FIELDS, "frame"]:
        setattr(sim, field, getattr(sim, field))
    sim.run(time=5)
    twin.run(time=5)
    assert sim.digest == twin.digest


@pytest.mark.parametrize("field", FIELDS[:6])
def test_an_edit_in_place_fails(fluid, field):
    with pytest.raises(ValueError, match="read-only"):
        getattr(carom.Simulation(fluid), field)[0] = 0


def test_a_misspelt_field_fails(fluid):
    with pytest.raises(AttributeError):
        carom.Simulation(fluid).velocity = 0


def test_any_layout_and_type_of_number_is_taken(fluid):
    sim = carom.Simulation(fluid)
    values = np.arange(324).reshape(3, 108).T[::-1]
    for given in (values, values.astype(">f4"), values.astype(np.uint16), values.tolist()):
        sim.velocities = 0 * values
        sim.velocities = given
        assert_array_equal(sim.velocities, values)


def test_fields_change_together(fluid):
    sim = carom.Simulation(fluid)
    sim.run(time=5)
    with pytest.raises(carom.InputError, match="overlap"):
        sim.diameters = 2
    sim.assign(diameters=2, positions=2 * sim.positions, box=2 * sim.box)
    sim.assign(species=["x", "y"] * 54, species_names=["y", "x"])
    assert sim.run(time=1).summary["packing_fraction"] == pytest.approx(0.3)
    assert sim.frame.packing_fraction == pytest.approx(0.3)
    assert_array_equal(sim.species[:3], [1, 0, 1])


def test_a_frame_changes_the_count_and_dimensions(fluid):
    sim = carom.Simulation(fluid)
    sim.frame = carom.Frame([[1, 1]], [3, 3], velocities=[[1, 0]], boundary="wall")
    assert sim.run(time=4).summary["wall_hits"] == 2
    assert len(sim) == 1
    assert_allclose(sim.positions, [[1, 1]])


def test_velocities_are_drawn_for_a_frame_without(fluid):
    frame = dataclasses.replace(carom.Simulation(fluid).frame, velocities=None)
    one, other = (carom.Simulation(frame, set={"seed": seed, "system.temperature": 3}) for seed in (1, 2))
    assert one.run(time=1).summary["temperature"]["mean"] == pytest.approx(3)
    other.run(time=1)
    assert one.digest != other.digest
    with pytest.raises(carom.InputError, match="system.particles cannot be set"):
        carom.Simulation(frame, set={"system.particles": 4})


def test_copies_are_independent(fluid):
    sim = carom.Simulation(fluid)
    before = sim.digest
    for twin in (sim.copy(), copy.copy(sim), copy.deepcopy(sim)):
        twin.run(time=1)
        assert twin.digest != before == sim.digest


def test_frames_and_stages_can_be_pickled(fluid):
    sim = carom.Simulation(fluid)
    stage = sim.run(time=1, measure={"rdf": {}})
    frame, thawed = pickle.loads(pickle.dumps((sim.frame, stage)))
    assert_array_equal(frame.positions, sim.positions)
    assert_array_equal(thawed.table("rdf")["g"], stage.table("rdf")["g"])


def test_a_result_follows_the_stages(fluid, tmp_path, monkeypatch):
    with carom.Simulation(fluid, output="steps.h5md") as sim:
        monkeypatch.chdir(tmp_path.parent)
        with pytest.raises(carom.InputError, match="once a stage has begun"):
            sim.result()
        sim.run(time=1)
        early = sim.result()
        sim.run(time=2, frames={"every": 1})
        digest = sim.digest
    assert [frame.time for frame in early.frames] == [1]
    result = carom.open(tmp_path / "steps.h5md")
    assert result.digest == digest
    assert [frame.time for frame in result.frames] == [1, 1, 2, 3]
    with pytest.raises(carom.InputError, match="closed"):
        sim.run(time=1)
    with carom.Simulation(result.config, output=result.path, resume=True) as again:
        assert again.digest == digest


def test_a_stage_that_falls_short_leaves_the_particles(fluid):
    sim = carom.Simulation(fluid, set={"system.particles": 4})
    with pytest.raises(carom.RunError, match="jam|room"):
        sim.run(compress={"packing_fraction": 0.8, "rate": 0.1})
    assert sim.frame.packing_fraction > 0.5


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


def test_together_each_gets_its_own_bits(fluid, mixture, device):
    configs = [{**config, "seed": seed} for seed in range(4) for config in (fluid, mixture)]
    together = [carom.Simulation(config, device=device) for config in configs]
    alone = [carom.Simulation(config, device="cpu") for config in configs]
    for keys in STAGES:
        stages = carom.run_together(iter(together), **keys)
        assert [stage.summary["Z"] for stage in stages] == [sim.run(**keys).summary["Z"] for sim in alone]
    for sim in (together[0], alone[0]):
        sim.run(time=1, restitution=1)
    assert [sim.digest for sim in together] == [sim.digest for sim in alone]
    assert all(sim.device.startswith(device) for sim in together)


def test_together_one_failure_spares_the_rest(fluid):
    sims = [
        carom.Simulation(fluid),
        carom.Simulation(carom.Frame([[1, 1, 1]], [3, 3, 3], velocities=[[0, 0, 0]])),
    ]
    with pytest.raises(carom.Error, match="1 of 2 simulations failed, first number 1"):
        carom.run_together(sims, collisions=10)
    assert sims[0].summary["stages"][0]["collisions"] == 10
    assert carom.run_together([], time=1) == []


def test_a_snapshot_outlives_its_simulation(mixture, device):
    library = np if device == "cpu" else pytest.importorskip("cupy")
    with carom.Simulation(mixture, device=device) as sim:
        sim.run(time=20)
        frame, snapshot = sim.frame, sim.snapshot()
        sim.run(time=1)
    assert snapshot.positions.__dlpack_device__() == (1 if device == "cpu" else 2, 0)
    names = ["positions", "velocities", "masses", "species"]
    *arrays, radii = (library.from_dlpack(getattr(snapshot, name)) for name in [*names, "radii"])
    del snapshot
    for name, array in zip(names, arrays, strict=True):
        assert array.tolist() == getattr(frame, name).tolist()
    assert (2 * radii).tolist() == frame.diameters.tolist()


def test_pytorch_takes_a_gpus_snapshot(mixture, gpu):
    torch = pytest.importorskip("torch")
    sim = carom.Simulation(mixture, device=gpu)
    tensor = torch.from_dlpack(sim.snapshot().positions)
    assert tensor.is_cuda
    assert tensor.tolist() == sim.positions.tolist()


def test_a_snapshot_is_compact_and_can_be_copied(mixture, device):
    library = np if device == "cpu" else pytest.importorskip("cupy")
    sim = carom.Simulation(mixture, device=device)
    positions = sim.snapshot().positions
    shared = library.from_dlpack(positions)
    assert shared.flags.c_contiguous
    shared += 1
    copy = np.from_dlpack(positions, device="cpu", copy=True)
    shared += 1
    assert copy.tolist() == (sim.positions + 1).tolist()
    assert library.from_dlpack(positions).tolist() == shared.tolist()


def test_letting_go_of_a_gpus_objects_spoils_no_capture(fluid, gpu):
    cupy = pytest.importorskip("cupy")
    sim = carom.Simulation(fluid, device=gpu)
    sim.run(time=1)
    positions, total = cupy.from_dlpack(sim.snapshot().positions), cupy.zeros(1)
    total += 1
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
        total += 1
        del sim, positions
        stream.end_capture().launch()
        stream.synchronize()
    assert total.tolist() == [2]
    assert carom.Simulation(fluid, device=gpu).run(time=1).summary["collisions"] > 0


@pytest.mark.parametrize("axes", [2, 3])
def test_a_frame_of_other_particles_has_its_velocities_drawn(fluid, axes):
    frame = carom.Frame(2.0 * np.indices([3] * axes).reshape(axes, -1).T, [6] * axes)
    sim, fresh = carom.Simulation(fluid), carom.Simulation(frame, set={"seed": fluid["seed"]})
    sim.frame = frame
    assert sim.run(time=1).summary["temperature"]["mean"] == pytest.approx(1)
    fresh.run(time=1)
    assert sim.digest == fresh.digest


def test_every_stage_reaches_the_stages_that_run_adds_and_goes_on(fluid):
    bath = {"temperature": 2, "kick_rate": 1}
    config = {**fluid, "every_stage": {"time": 1, "thermostat": bath}}
    with carom.Simulation(config, output="shared.h5md") as sim:
        assert sim.run(name="a").summary["kicks"] > 0
        assert sim.run(name="b", thermostat=False).summary["kicks"] == 0
    stages = [{"name": "a"}, {"name": "b", "thermostat": False}, {"name": "c", "time": 2}]
    continued = carom.run({**config, "stage": stages}, output="shared.h5md", resume=True)
    spelled_out = [{"time": 1, "thermostat": bath}, {"time": 1}, {"time": 2, "thermostat": bath}]
    assert continued.summary["digest"] == carom.run({**fluid, "stage": spelled_out}).summary["digest"]
