"""Frames as a trajectory of MDAnalysis. Its own reader of H5MD gives no types, masses or radii."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from carom._arrays import in_3d
from carom._exchange import cell_of
from carom._extras import require
from carom.errors import InputError
from carom.frame import Frame

_ReaderBase: Any = require("MDAnalysis.coordinates.base").ReaderBase


class FrameReader(_ReaderBase):  # type: ignore[misc]
    """Reads each frame only when it is asked for."""

    def __init__(self, frames: Sequence[Frame], **keywords: Any) -> None:
        super().__init__("Carom's frames", convert_units=False)
        # What `copy` makes another reader from.
        self._kwargs = {"frames": frames}
        self._frames = frames
        first = frames[0]
        self.n_frames, self.n_atoms = len(frames), len(first)
        self.ts = self._Timestep(self.n_atoms, velocities=first.velocities is not None)
        self.ts.dt = frames[1].time - first.time if len(frames) > 1 else 0.0
        self._read_frame(0)

    def _read_frame(self, index: int) -> Any:
        frame, step = self._frames[index], self.ts
        step.frame = index
        step.time = frame.time
        step.positions = in_3d(frame.positions)
        if frame.velocities is not None:
            step.velocities = in_3d(frame.velocities)
        step.triclinic_dimensions = cell_of(frame)
        step.data["radii"] = frame.diameters / 2
        step.data.update(frame.properties)
        return step

    def _read_next_timestep(self, ts: Any = None) -> Any:
        if self.ts.frame + 1 >= self.n_frames:
            raise EOFError("there is no further frame")
        return self._read_frame(self.ts.frame + 1)

    def _reopen(self) -> None:
        self.ts.frame = -1


def universe_of(frames: Sequence[Frame]) -> Any:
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
    universe.trajectory = FrameReader(frames)
    return universe
