"""Carom inside a script's process: forks, launchers, limits, damaged files and long loops."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import carom
import numpy as np
import pytest

FORKS = """
import os, signal, sys, warnings
import carom

warnings.simplefilter("ignore")
config = {"system": {"particles": 32, "packing_fraction": 0.3, "start": "fcc"}}
sim = carom.Simulation(config, output="fork.h5md", device="cpu")
sim.run(time=1)
ready, go = os.pipe()
if os.fork() == 0:
    signal.alarm(30)
    os.read(ready, 1)
    try:
        sim.run(time=1)
    except carom.RunError as error:
        assert "after a fork" in str(error)
        assert len(carom.open("fork.h5md").summary["stages"]) == 2
        sys.exit(7)
sim.close()
try:
    carom.run({**config, "stage": [{"time": 1}, {"time": 1}]}, output="fork.h5md", resume=True, device="cpu")
    before = open("fork.h5md", "rb").read()
finally:
    os.write(go, b"!")
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
assert open("fork.h5md", "rb").read() == before
"""


def test_a_forked_child_neither_holds_nor_writes_the_parents_file(python):
    done = python("-c", FORKS)
    assert done.returncode == 0, done.stderr


RANKS = """
import carom

for name in ("first", "second"):
    config = {"system": {"particles": 32, "packing_fraction": 0.3}, "stage": {"time": 1}, "sweep": {"replicas": 4}}
    sweep = carom.sweep(config, output=name, device="cpu")
    assert sweep.summary["ranks"] == 2
    assert sweep.table()["replicas"].tolist() == [4]
"""


def test_under_mpirun_every_rank_gets_each_whole_sweep():
    if not any(Path(folder, "bin/libcarom_mpi.so").exists() for folder in carom.__path__):
        pytest.skip("built without MPI")
    mpirun = [
        shutil.which("mpirun"),
        *"--allow-run-as-root --oversubscribe --mca btl self,vader -n 2".split(),
    ]
    done = subprocess.run([*mpirun, sys.executable, "-c", RANKS], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"pairs": [{"steps": [[1.2, 1e300]]}]}, "1e\\+300, and the limits are 1e-50 and 1e\\+50"),
        ({"pairs": [{"core": 1e-60}]}, "a pair's core"),
        ({"bond_limits": [1e-60, 1.2]}, "a bond has"),
        ({"tilt": [1e60, 0, 0]}, "the tilt"),
        ({"obstacles": [{"shape": "sphere", "centre": [1e60, 0, 0], "diameter": 1}]}, "an obstacle"),
        ({"masses": [1e-20] + [1] * 19}, "a ratio of up to"),
        ({"box": [6, 1e18, 6]}, "the limit is 1e12"),
    ],
)
def test_assignments_have_the_configs_limits(fields, cause):
    chains = [{"length": 4, "bond": [0.9, 1.2]}]
    system = {"particles": 20, "box": [6, 6, 6]}
    sim = carom.Simulation({"system": system, "chain": chains, "pair": [{"steps": [[1.3, -1]]}]})
    with pytest.raises(carom.InputError, match=cause):
        sim.assign(**fields)


def test_a_damaged_result_raises_an_error_that_names_it(fluid):
    path = carom.run({**fluid, "stage": {"time": 1}}).path
    data = bytearray(path.read_bytes())
    heap = data.index(b"GCOL")
    data[heap + 16 : heap + 32] = bytes(16)
    path.write_bytes(data)
    with pytest.raises(carom.InputError, match=f"{path.name} is damaged"):
        carom.open(path).frames[0]


def test_the_result_after_every_stage_costs_the_same_throughout(fluid):
    costs = []
    with carom.Simulation(fluid, output="loop.h5md", device="cpu") as sim:
        for _ in range(330):
            sim.run(time=0.01)
            began = time.process_time()
            result = sim.result()
            costs.append(time.process_time() - began)
        # It would be about 6 times as much if each call handled every stage.
        assert np.median(costs[-40:]) < 2.5 * np.median(costs[32:72])
        assert result.summary == carom.open("loop.h5md").summary
        assert result.frames[-1].positions.tolist() == sim.positions.tolist()
        config, digest = sim.config, sim.digest
    assert os.path.exists("loop.h5md.checkpoint")
    assert carom.Simulation(config, output="loop.h5md", resume=True).digest == digest
