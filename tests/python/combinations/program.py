"""Runs the program, and reads the last stage of its result with h5py alone."""

import json
import os
import subprocess
from pathlib import Path

import _carom_program
import h5py
import numpy as np

WALL_CLOCK = ["seconds", "collisions_per_second", "events_per_second"]


class Refused(Exception):
    pass


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def call(*arguments):
    program = os.environ.get("CAROM_PROGRAM") or _carom_program.find()[0]
    command = [program, *map(str, arguments), "--force", "--device", "cpu", "--threads", "1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    if done.returncode == 2:
        raise Refused(done.stderr)
    assert done.returncode == 0, f"{' '.join(command)}\n{done.stderr}"


def run(config, path, **keys_of_last_stage):
    """Leaves the config beside the result, so that a failure can be run again by hand."""
    *earlier, last = config["stage"]
    config = {**config, "stage": [*earlier, {**last, **keys_of_last_stage}]}
    source = Path(path).with_suffix(".toml")
    source.write_text("".join(f"{key} = {toml(value)}\n" for key, value in config.items()))
    call("run", source, "-o", path)
    return Result(path)


class Result:
    """Arrays have a row for each frame, and vectors three components even in a plane."""

    def __init__(self, path):
        self.path = path
        with h5py.File(path) as file:
            whole = json.loads(file["carom/summary"][()])
            self.digest = whole["digest"]
            self.summary = {key: value for key, value in whole["stages"][-1].items() if key not in WALL_CLOCK}
            stage = file["carom/stages"].get(self.summary["name"], {})
            self.tables = {name: {key: stage[name][key][:] for key in stage[name]} for name in stage}
            self.log = self.tables.get("collision_log")

            stages = file["carom/frame_stage"][:]
            last = slice(-np.count_nonzero(stages == stages[-1]), None)
            frames = file["particles/trajectory"]
            self.position, self.velocity, self.radius, self.mass, self.species, self.edges = (
                frames[name]["value"][last]
                for name in ["position", "velocity", "radius", "mass", "species", "box/edges"]
            )
            is_rough = "angular_velocity" in frames
            self.spin = frames["angular_velocity/value"][last] if is_rough else np.zeros_like(self.velocity)
            self.direction = frames["direction/value"][last] if "direction" in frames else None
            self.start = frames["position/time"][last][0]
            self.time = frames["position/time"][last] - self.start
            self.observables = {name: group["value"][last] for name, group in file["observables"].items()}
            has_obstacles = "carom/obstacles" in file
            self.obstacle_centres = file["carom/obstacles/value"][last][0, :, 1:4] if has_obstacles else None
            self.bonds = file["connectivity/bonds"][:] if "connectivity" in file else np.zeros((0, 2), int)
