import _thread
import os
import signal
import threading

import carom
import pytest

ENDLESS = {"time": 1e9}


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A shell's background job ignores it, and the endless runs would never stop."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def press_ctrl_c(progress=None):
    os.kill(os.getpid(), signal.SIGINT)


def test_ctrl_c_leaves_the_stage_open(fluid):
    """Another thread presses it, and so must have got the GIL."""
    sim = carom.Simulation(fluid)

    def press_once_it_runs():
        while "in use" not in repr(sim):
            pass
        _thread.interrupt_main()

    presser = threading.Thread(target=press_once_it_runs)
    with pytest.raises(KeyboardInterrupt):
        presser.start()
        sim.run(**ENDLESS, progress=False)
    presser.join()
    assert sim.has_next_stage
    sim.run(time=1)
    assert carom.run(sim.config).digest == sim.digest


def test_an_interrupted_run_resumes(fluid, caplog):
    config = {**fluid, "stage": ENDLESS}
    with pytest.raises(KeyboardInterrupt):
        carom.run(config, progress=press_ctrl_c)
    stopped = carom.open("config.h5md")
    assert stopped.digest is None
    with pytest.raises(KeyboardInterrupt), caplog.at_level("INFO", "carom"):
        carom.run(config, resume=True, progress=press_ctrl_c)
    assert f"continuing config.h5md from time {stopped.summary['stages'][0]['time']:.9g} " in caplog.text


def test_ctrl_c_stops_a_sweep(fluid):
    with pytest.raises(KeyboardInterrupt):
        carom.sweep({**fluid, "stage": ENDLESS, "sweep": {"replicas": 2}}, progress=press_ctrl_c)
    assert carom.open("config").members[0]["status"] == "stopped"


def test_ctrl_c_stops_set_up():
    with pytest.raises(KeyboardInterrupt):
        carom.Simulation(
            {"system": {"particles": 50_000, "packing_fraction": 0.63}}, progress=press_ctrl_c, device="cpu"
        )


def test_ctrl_c_leaves_every_stage_of_run_together_open(fluid):
    sims = [carom.Simulation(fluid, device="cpu") for _ in range(os.cpu_count() + 1)]
    for keys in (ENDLESS, {}):
        with pytest.raises(KeyboardInterrupt):
            carom.run_together(sims, **keys, progress=press_ctrl_c)
        assert all(sim.has_next_stage for sim in sims)


def test_a_callback_cannot_use_the_running_simulation(fluid):
    sim = carom.Simulation(fluid)
    seen = []
    for use in (sim.close, sim.copy, lambda: sim.positions, lambda: carom.run_together([sim], time=1)):
        with pytest.raises(carom.RunError, match="in use"):
            sim.run(**ENDLESS, progress=lambda progress, use=use: (seen.append(progress), use()))
    assert seen[0].stage == "stage0"
    assert 0 < seen[0].fraction == pytest.approx(seen[0].time / 1e9)


def test_a_long_call_shows_a_bar(capsys, monkeypatch):
    bar = carom._progress.Bar()
    progress = carom.Progress("melt", fraction=0.25, time=1, collisions=3000, seconds=2)
    bar(progress)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(bar, "_began", bar._began - 20)
    bar(progress)
    bar.close()
    shown = capsys.readouterr().err
    assert "melt:  25%" in shown and "1.5e+03 collisions/s" in shown


SCRIPT = """
import os, signal, threading, warnings, carom
sim = carom.Simulation({"system": {"particles": 2048, "packing_fraction": 0.3, "start": "fcc"}}, device="cpu")
for _ in range(3):
    sim.run(collisions=100)
warnings.simplefilter("ignore")
if os.fork() == 0:
    signal.alarm(60)
    sim.run(collisions=100)
    os._exit(7)
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7

running = threading.Event()
def go_on():
    sim.run(time=1e9, progress=lambda progress: running.set())
threading.Thread(target=go_on, daemon=True).start()
running.wait()
"""


def test_a_script_warns_once_forks_and_exits_with_a_thread_running(python):
    done = python("-c", SCRIPT)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("CaromWarning") == 1
    assert "<string>:5: CaromWarning: a stage: too short" in done.stderr
