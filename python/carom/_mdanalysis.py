"""Frames as a trajectory of MDAnalysis. Its own reader of H5MD gives no types, masses or radii."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from carom._arrays import Floats, in_3d
from carom._calls import warn
from carom._exchange import cell_of, rules_of, warn_of_losses
from carom._extras import require
from carom._frame_data import FrameData
from carom.errors import InputError

_ReaderBase: Any = require("MDAnalysis.coordinates.base").ReaderBase


def _spacing(times: Floats) -> float:
    """The mean time between frames, of which two may share a time where one stage ends and the next begins."""
    gaps = np.abs(np.diff(times))
    moves = np.count_nonzero(gaps > 1e-12 * np.abs(times[1:]))
    return float(times[-1] - times[0]) / int(moves) if moves else 0.0


class FrameReader(_ReaderBase):  # type: ignore[misc]
    """Reads each frame only when it is asked for."""

    def __init__(self, frames: Sequence[FrameData], times: Floats, **keywords: Any) -> None:
        super().__init__("Carom's frames", convert_units=False)
        # What `copy` makes another reader from.
        self._kwargs = {"frames": frames, "times": times}
        self._frames, self._times = frames, times
        first = frames[0]
        self.n_frames, self.n_atoms = len(frames), len(first)
        self.ts = self._Timestep(self.n_atoms, velocities=first.velocities is not None)
        self.ts.dt = _spacing(times)
        self._read_frame(0)

    @property
    def totaltime(self) -> float:
        """From the first frame to the last."""
        return float(self._times[-1] - self._times[0])

    def _read_frame(self, index: int) -> Any:
        frame, step = self._frames[index], self.ts
        step.frame = index
        step.time = frame.time
        step.positions = in_3d(frame.positions)
        if frame.velocities is not None:
            step.velocities = in_3d(frame.velocities)
        # MDAnalysis takes every axis for periodic. In a cell twice as long, no nearest image lies beyond a wall.
        lengthening = np.where([*frame.periodic, True][:3], 1, 2)
        step.triclinic_dimensions = lengthening[:, None] * cell_of(frame)
        step.data["box"] = frame.box
        step.data["radii"] = frame.diameters / 2
        step.data.update(frame.properties)
        return step

    def _read_next_timestep(self, ts: Any = None) -> Any:
        if self.ts.frame + 1 >= self.n_frames:
            raise EOFError("there is no further frame")
        return self._read_frame(self.ts.frame + 1)

    def _reopen(self) -> None:
        self.ts.frame = -1


def universe_of(frames: Sequence[FrameData], times: Floats) -> Any:
    if not frames:
        raise InputError("there is no frame to make a universe of")
    last = frames[-1]
    universe = require("MDAnalysis").Universe.empty(len(last))
    names = np.array(last.species_names, dtype=object)[last.species]
    for attribute, values in {
        "ids": np.arange(len(last)),
        "names": names,
        "types": names.copy(),
        "masses": last.masses.copy(),
        "radii": last.diameters / 2,
    }.items():
        universe.add_TopologyAttr(attribute, values)
    if len(last.bonds) > 0:
        universe.add_bonds(last.bonds)
    universe.trajectory = FrameReader(frames, times)
    warn_of_losses("to_mdanalysis", rules_of(last, bar=["the bonds", "the inertia"]))
    if not all(last.periodic):
        warn(
            "MDAnalysis has no walls, so its cell is twice as long as the box between them: "
            'take volumes from ts.data["box"]'
        )
    if not np.allclose(np.diff(times), _spacing(times), rtol=1e-6, atol=0):
        warn(
            "the frames are not evenly spaced in time, as MDAnalysis takes them to be for a lag: "
            "use each frame's ts.time, or choose frames with of_stage or a slice"
        )
    return universe
