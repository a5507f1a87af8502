"""The numbers in the manual's worked examples are those that their runs give."""

import re
import tomllib
from pathlib import Path

import carom
import numpy as np
import pytest

DOCS = Path(__file__).parents[2] / "docs"
pytestmark = pytest.mark.filterwarnings("ignore::carom.CaromWarning")


def run(page, name):
    """Runs the config that the page lists under `# name`."""
    [text] = re.findall(rf"^```toml\n# {name}\n(.*?)^```", (DOCS / page).read_text(), re.S | re.M)
    return carom.run(tomllib.loads(text))


def says(page, *phrases):
    text = " ".join((DOCS / page).read_text().split())
    assert [phrase for phrase in phrases if phrase not in text] == []


def spheres(particles, **system):
    return carom.Simulation({"system": {"particles": particles, **system}})


def test_units():
    system = {"particles": 100, "box": [0.03] * 3, "temperature": 1e-6}
    beads = carom.Simulation({"system": system, "species": [{"diameter": 0.003, "mass_density": 2500}]})
    summary = beads.run(time=5).summary
    says(
        "config.md",
        f"pressure of {summary['pressure']['mean']:.2f} is",
        f"mean free time of {summary['mean_free_time']:.3f} in",
    )


def test_schedules():
    result = run("config.md", "schedules.toml")
    assert [frame.time for frame in result.frames] == [0, 4, 8, 10]
    for name in ("msd", "Q6", "self_scattering"):
        says("config.md", "| " + ", ".join(f"{time:g}" for time in result.table(name)["time"]) + " |")


def test_a_default_schedule():
    stage = spheres(256, packing_fraction=0.45).run(time=10, measure={"Q6": {}})
    assert stage.table("Q6")["time"].tolist() == list(range(11))
    says("measurements.md", f"flies for {stage.summary['mean_free_time']:.3f} between")


def test_the_liquid():
    result = run("measurements.md", "liquid.toml")
    summary = result.summary["stages"][-1]
    rdf, slopes, relaxation = map(result.table, ("rdf", "self_diffusion", "relaxation"))
    first = np.argmax(rdf["r"] > 1)
    decay = dict(zip(relaxation["lag"], relaxation["F_s"]))
    rows = np.column_stack([slopes[column] for column in ("lag", "msd", "D", "D_error")])[:3]
    assert summary["self_diffusion"]["mean"] == slopes["D"][2]
    says(
        "measurements.md",
        f"g = {rdf['g'][first]:.2f} at r = {rdf['r'][first]:.2f}",
        "the summary gives {mean:.3f} ± {error:.3f}".format_map(summary["self_diffusion"]),
        *("| {:g} | {:.2f} | {:.3f} ± {:.3f} |".format(*row) for row in rows),
        f"F_s is {decay[0.25]:.2f} at a lag of 0.25 and {decay[0.5]:.2f} at 0.5",
        f"`relaxation_time` is {summary['relaxation_time']['mean']:.2f}",
        f"a chance of {result.table('chemical_potential')['acceptance'].mean():.4f}",
        f"`chemical_potential`, {summary['chemical_potential']['mean']:.2f}",
    )


def test_a_compression():
    sim = spheres(100, packing_fraction=0.4)
    side = sim.box[0]
    time = sim.run(compress={"packing_fraction": 0.5}).summary["time"]
    says("running.md", f"takes a time of {time:.0f}.", f"from {side:.2f} to {sim.box[0]:.2f}")


def test_pressure_beside_walls():
    sim = spheres(200, box=[8, 8, 8], boundary=["periodic", "periodic", "wall"])
    sim.run(time=10)
    summary = sim.run(time=200).summary
    tensor = summary["pressure_tensor"]
    row = summary["wall_pressure"]["z_low"], tensor["zz"], tensor["xx"], summary["pressure"], summary["Z"]
    says("running.md", " | ".join(f"{value['mean']:.2f}" for value in row))


def test_temperature_in_a_flow():
    result = run("running.md", "sliding.toml")
    whole = 2 / 3 * result.table("time_series")["kinetic_energy"].mean() / 200
    speeds = result.table("velocity_profile")["velocity_x"]
    says(
        "running.md",
        f"| In all | {whole:.1f} |",
        f"| In the flow | {np.nanmean(speeds**2) / 3:.1f} |",
        f"runs from {np.nanmin(speeds):.1f} at one wall to {np.nanmax(speeds):.1f} at",
        f"| In the random motion | {result.summary['stages'][-1]['temperature']['mean']:.1f} |",
    )


def test_error_bars():
    result = run("running.md", "errors.toml")
    for stage in result.summary["stages"]:
        error = "`null`" if stage["Z"]["error"] is None else f"{stage['Z']['error']:.3f}"
        says("running.md", f"| `{stage['name']}` | {stage['Z']['mean']:.2f} | {error} |")
    says(
        "running.md",
        f"climbs from {result.table('thermodynamics', 'melt')['Z'][0]:.1f} as",
        f"cut into {result.table('thermodynamics').rows} spans",
    )


def test_the_error_of_replicas():
    config = {"system": {"particles": 108, "packing_fraction": 0.3}, "stage": [{"time": 10}, {"time": 100}]}
    sweep = carom.sweep({**config, "sweep": {"replicas": 3}})
    says(
        "sweeps.md",
        "Z = {:.3f}, {:.3f} and {:.3f}".format(*sweep.table("results")["Z"][1::2]),
        f"`averages.csv` gives {sweep.table('averages')['Z_error'][1]:.3f}",
    )


def test_a_replica_that_waits_in_vain():
    stage = {"time": 100, "stop": {"solid_fraction": 0.5}}
    system = {"particles": 108, "packing_fraction": 0.53}
    sweep = carom.sweep({"system": system, "stage": [stage], "sweep": {"replicas": 8}})
    each, pooled = sweep.table("results"), sweep.table("averages")
    says(
        "sweeps.md",
        f"after {np.nanmean(each['stop_time']):.0f} on average",
        f"{each['time'].sum():.0f} / {pooled['stop_time_count'][0]:.0f} = {pooled['stop_time'][0]:.0f},",
    )


def test_an_obstacle():
    system = {"particles": 500, "packing_fraction": 0.2}
    sim = carom.Simulation({"system": system, "obstacle": [{"shape": "sphere", "diameter": 6}]})
    says("driven.md", f"fill {sim.run(time=0.1).summary['open_packing_fraction']:.3f} of")


def test_the_brownian_step():
    stage = spheres(256, packing_fraction=0.3).run(time=0.1, brownian={"diffusion": 1})
    says("baths.md", f"`time_step` of {stage.summary['time_step']:.5f}")


def test_the_barostat():
    sim = spheres(256, packing_fraction=0.3)
    sim.run(time=10)
    sim.run(time=30, barostat={"pressure": 4})
    summary = sim.run(time=200, barostat={"pressure": 4}).summary
    says(
        "studies.md",
        f"`mean_packing_fraction` of {summary['mean_packing_fraction']['mean']:.3f}",
        f"{summary['packing_fraction']:.3f} in this run",
    )
