"""Numbers from stages in which a bath, a force or a tether meets another feature, against exact results."""

import carom
import numpy as np
import pytest

LANGEVIN = {"temperature": 1, "damping_rate": 1}
pytestmark = pytest.mark.filterwarnings("ignore::carom.CaromWarning")


def simulation(config):
    return carom.Simulation({"seed": 1, **config}, device="cpu", threads=1, progress=False)


def two_species(first, second, fraction=1e-4, **keys):
    return simulation(
        {
            "system": {"packing_fraction": fraction},
            "species": [{"name": "A", "count": first, **keys}, {"name": "B", "count": second}],
        }
    )


def assert_near(estimate, exact, largest_error):
    assert estimate["error"] < largest_error * exact
    assert estimate["mean"] == pytest.approx(exact, abs=4 * estimate["error"])


def test_a_barostat_does_not_heat_what_a_bath_on_a_few_must_cool():
    sim = two_species(2, 30, 0.2)
    keys = {"barostat": {"pressure": 1}, "langevin": LANGEVIN | {"species": ["A"]}}
    sim.run(time=500, **keys)
    assert_near(sim.run(time=25_000, **keys).summary["temperature"], 1, 0.015)


def test_a_heavy_probe_has_its_whole_diffusion():
    table = (
        two_species(1, 20, mass=80)
        .run(time=20_000, langevin=LANGEVIN, measure={"msd": {}})
        .table("self_diffusion")
    )
    row = (table["lag"] > 10).argmax()
    assert_near({"mean": table["D[A]"][row], "error": table["D_error[A]"][row]}, 1 / 80, 0.12)


@pytest.mark.parametrize("count", [1, 2])
def test_a_few_molecules_diffuse_with_the_friction_of_their_beads(count):
    sim = simulation(
        {"system": {"box": [40] * 3}, "chain": [{"count": count, "length": 2, "bond": [0.8, 1.4]}]}
    )
    assert_near(
        sim.run(time=60_000, langevin=LANGEVIN, measure={"msd": {}}).summary["self_diffusion"], 0.5, 0.06
    )


def test_tethered_particles_stay_put_among_free_ones():
    tether = {"length": 0.5, "species": ["A"]}
    table = two_species(10, 10, 0.15).run(time=300, tether=tether, measure={"msd": {}}).table("msd")
    assert table["msd[A]"].max() <= 1 < 20 < table["msd[B]"].max()


@pytest.mark.parametrize("name", ["viscosity", "chemical_potential"])
def test_what_needs_a_free_bulk_is_refused_beside_tethers(name):
    with pytest.raises(carom.InputError, match="tethers"):
        two_species(10, 10, 0.15).run(time=1, tether={"length": 0.5}, measure={name: {}})


def test_species_that_drift_apart_have_their_own_heat_and_diffusion():
    sim = two_species(30, 30, 1e-7)
    keys = {"langevin": LANGEVIN, "force": {"A": [2, 0, 0], "B": [-2, 0, 0]}}
    sim.run(time=10, **keys)
    summary = sim.run(time=2000, **keys, measure={"msd": {}, "velocity_kurtosis": {}}).summary
    assert_near(summary["temperature"], 1, 0.01)
    assert_near(summary["velocity_kurtosis"], 3, 0.01)
    assert_near(summary["self_diffusion"], 1, 0.08)


def test_unequal_weights_do_not_pass_for_diffusion():
    keys = {"brownian": {"diffusion": 1}, "gravity": [0, 0, -1], "measure": {"msd": {}}}
    assert_near(two_species(15, 15, 1e-7, mass=3).run(time=400, **keys).summary["self_diffusion"], 1, 0.15)


def ideal_mixture(first):
    species = [{"name": "A", "count": first, "mass": 2}, {"name": "B", "count": 64 - first}]
    return simulation({"system": {"box": [8] * 3}, "species": species, "pair": [{"core": 0}]})


def settled_run(sim, time, measure=None, **keys):
    sim.run(time=20, langevin=LANGEVIN, **keys)
    return sim.run(time=time, langevin=LANGEVIN, measure=measure, **keys)


def test_a_species_that_is_pulled_across_a_shear_flow_is_no_hotter():
    summary = settled_run(ideal_mixture(16), 300, shear_rate=0.5, force={"A": [0, 10, 0]}).summary
    # A sheared ideal gas has kT_xx = 1 + (rate / damping)^2 / 2.
    assert_near(summary["temperature"], 1 + 0.125 / 3, 0.02)


def test_the_velocities_of_a_pulled_species_lose_their_memory():
    stage = settled_run(ideal_mixture(16), 300, {"velocity_autocorrelation": {}}, force={"A": [10, 0, 0]})
    table = stage.table("velocity_autocorrelation")
    assert table["C[A]"] == pytest.approx(1.5 * np.exp(-table["lag"]), abs=0.6)


@pytest.mark.parametrize(
    ("first", "keys"),
    [
        (1, {"force": {"A": [40, 0, 0]}}),
        (16, {"force": {"B": [5, 0, 0]}, "tether": {"length": 1, "species": ["A"]}}),
    ],
)
def test_only_a_map_has_the_temperature_of_a_pulled_probe_or_a_flow_past_tethers(first, keys):
    summary = settled_run(ideal_mixture(first), 200, {"map": {"bin_width": 4}}, **keys).summary
    assert summary["temperature"] is None
    assert_near(summary["map_temperature"], 1, 0.03)


def test_the_brownian_step_fits_a_short_tether():
    keys = {
        "brownian": {"diffusion": 1},
        "tether": {"length": 0.05},
        "force": {"A": [10, 0, 0], "B": [10, 0, 0]},
    }
    z = ideal_mixture(16).run(time=4, **keys).summary["Z"]
    # The tether's virial cancels the ideal part, and leaves that of the force: -(F l)^2 / 15.
    assert z["mean"] == pytest.approx(-0.25 / 15, rel=0.12)  # Seeds scatter by 4%.


def test_unequal_baths_have_no_chemical_potential():
    keys = {"langevin": LANGEVIN, "thermostat": {"temperature": 3, "kick_rate": 1}}
    with pytest.warns(carom.CaromWarning, match="one temperature"):
        summary = two_species(10, 10, 0.15).run(time=10, measure={"chemical_potential": {}}, **keys).summary
    assert not summary.get("chemical_potential")


def test_swimmers_do_not_lend_their_diffusion_to_passive_particles():
    keys = {
        "brownian": {"diffusion": 1},
        "active": {"speed": 10, "rotational_diffusion": 1, "species": ["A"]},
    }
    sim = simulation(
        {"system": {"box": [8, 8]}, "species": [{"count": 8}, {"count": 8}], "pair": [{"core": 0}]}
    )
    table = sim.run(time=300, measure={"msd": {}}, **keys).table("self_diffusion")
    row = (table["lag"] > 0.5).argmax()
    assert_near({"mean": table["D[B]"][row], "error": table["D_error[B]"][row]}, 1, 0.1)


def test_a_profile_under_a_barostat_holds_all_the_particles():
    sim = simulation(
        {"system": {"particles": 20, "box": [4, 4, 20], "boundary": ["periodic", "periodic", "wall"]}}
    )
    keys = {"langevin": LANGEVIN, "barostat": {"pressure": 0.5, "axes": ["z"]}}
    table = sim.run(time=2000, measure={"density_profile": {"bin_width": 1}}, **keys).table("density_profile")
    assert 16 * table["density"].sum() * np.diff(table["z"]).mean() == pytest.approx(20, rel=0.06)


def test_a_chain_among_free_beads_does_not_raise_their_diffusion():
    chain = {"length": 6, "bond": [0.3, 2]}
    sim = simulation(
        {"system": {"box": [30] * 3}, "species": [{"count": 12}], "chain": [chain], "pair": [{"core": 0}]}
    )
    summary = sim.run(time=30_000, langevin=LANGEVIN, measure={"msd": {}}).summary
    assert_near(summary["self_diffusion"], (1 + len(sim) - 6) / len(sim), 0.035)


def test_gravity_towards_a_wall_leaves_the_drift_of_a_species_out_of_the_heat():
    sim = ideal_mixture(16)
    sim.assign(positions=0.5 + sim.positions * 7 / 8, boundary=["periodic", "periodic", "wall"])
    summary = settled_run(sim, 300, force={"A": [10, 0, 0]}, gravity=[0, 0, -0.05]).summary
    assert_near(summary["temperature"], 1, 0.02)


def test_a_force_takes_no_axis_from_the_structure_factor():
    stages = [
        ideal_mixture(16).run(time=1, langevin=LANGEVIN, measure={"structure_factor": {}}, **keys)
        for keys in ({}, {"force": {"A": [1, 0, 0]}})
    ]
    np.testing.assert_array_equal(*(stage.table("structure_factor")["q"] for stage in stages))
