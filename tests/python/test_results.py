import html
import json
import re
from pathlib import Path

import carom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

CONFIG = """
system = { particles = 32, packing_fraction = 0.3, start = "fcc" }
[[stage]]
name = "melt"
time = 1
collision_log = true
[[stage]]
name = '<b>"kept"'
time = 4
frames = { at = [0.5, 3] }
measure.rdf = {}
"""


@pytest.fixture
def result():
    Path("fluid.toml").write_text(CONFIG)
    return carom.run("fluid.toml", set={"seed": np.int64(7), "stage.0.time": np.float32(2)})


def test_a_run_equals_the_programs(result, python):
    done = python(
        "-m", "carom", *"run fluid.toml --set seed=7 --set stage.0.time=2 -o own.h5md --json".split()
    )
    assert result.digest == json.loads(done.stdout)["digest"]
    assert result.path == Path("fluid.h5md").absolute()
    assert carom.open("own.h5md").config == result.config


def test_errors_have_the_programs_words(result, python):
    with pytest.raises(carom.InputError) as refusal:
        carom.run("fluid.toml", set={"system.particle": 5})
    done = python("-m", "carom", "run", "fluid.toml", "--set", "system.particle=5")
    assert done.returncode == 2
    assert done.stderr.endswith(f"error: {refusal.value}\n")


def test_a_result_is_replaced_only_by_force(result):
    with pytest.raises(carom.InputError, match="(?s)will not overwrite.*force=True"):
        carom.run("fluid.toml")
    assert carom.run("fluid.toml", force=True).digest != result.digest
    with pytest.raises(carom.InputError, match="written anew"):
        result.frames[0]


def test_frames_are_a_sequence(result):
    assert [frame.time for frame in result.frames] == [0, 2, 2, 2.5, 5, 6]
    assert [frame.time for frame in result.frames[::-2]] == [6, 2.5, 2]
    assert [frame.time for frame in result.frames[1:].of_stage("melt")] == [2]
    assert len(result.frames.of_stage(-1)) == 4
    with pytest.raises(IndexError):
        result.frames[-7]


def test_tables(result):
    rdf = result.table("rdf")
    assert rdf["g"].shape == rdf["r"].shape == (rdf.rows,)
    assert not rdf["g"][rdf["r"] < 0.98].any() and rdf["g"].max() > 1.5
    assert result.table("thermodynamics", "melt")["duration"].sum() == pytest.approx(2)
    assert_allclose(result.table("observables")["temperature"], 1)
    log = result.table("collision_log")
    assert log.rows == result.summary["stages"][0]["collisions"]
    last = [log[f"second_v{axis}"][-1] for axis in "xyz"]
    assert_array_equal(result.frames[1].velocities[log["second"][-1]], last)
    with pytest.raises(carom.InputError, match="no table 'rdf': it has thermodynamics"):
        result.table("rdf", stage="melt")


def test_a_mixture_has_a_column_for_each_species(mixture):
    msd = carom.Simulation(mixture).run(time=5, measure={"msd": True}).table("msd")
    assert_allclose(20 * msd["msd"], 14 * msd["msd[small é]"] + 6 * msd["msd[big]"])


def test_jupyter_gets_the_report(result):
    page = result.report().read_text()
    assert "<svg" in page and result.digest in page
    shown = re.fullmatch(r'<iframe [^>]*srcdoc="([^"<>]*)"></iframe>', result._repr_html_())
    assert html.unescape(shown[1]) == page
    with pytest.raises(carom.InputError, match="^[^ ]*fluid.toml exists and is not a Carom report"):
        result.report("fluid.toml")


def test_a_sweep(fluid):
    config = {**fluid, "stage": {"name": "-1", "time": 2}}
    swept = {"replicas": 2, "system.packing_fraction": np.array([0.1, 0.2])}
    sweep = carom.sweep({**config, "sweep": swept}, output="study")
    averages, results = sweep.table(), sweep.table("results")
    assert averages["system.packing_fraction"].tolist() == [0.1, 0.2]
    assert averages["stage"].tolist() == ["-1", "-1"]
    assert_allclose(averages["Z"], results["Z"].reshape(2, 2).mean(axis=1))
    alone = carom.run(config, set={"seed": results["seed"][3], "system.packing_fraction": 0.2})
    assert alone.digest == results["digest"][3] == sweep.result(3).digest
    assert carom.open("study").members == sweep.members
    assert "&lt;svg" in sweep._repr_html_()


def test_a_sweeps_failure_is_raised_at_its_end():
    config = {
        "system": {"particles": 4, "packing_fraction": 0.3, "start": "fcc"},
        "stage": {"compress": {"rate": 0.1}},
        "sweep": {"stage.0.compress.packing_fraction": [0.8, 0.35]},
    }
    with pytest.raises(carom.RunError, match="1 of 2 members"), pytest.warns(
        carom.CaromWarning, match="failed"
    ):
        carom.sweep(config, output="study")
    assert [member["status"] for member in carom.open("study").members] == ["failed", "finished"]


def test_what_is_no_result_is_refused(result):
    Path("cut.h5md").write_bytes(result.path.read_bytes()[:3000])
    for path in ("missing.h5md", "fluid.toml", "cut.h5md", ".", "", "a\0b", "x" * 5000, "\udcff"):
        with pytest.raises(carom.InputError):
            carom.open(path)
