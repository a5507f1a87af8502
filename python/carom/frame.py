"""Particles at one moment."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from carom import _ase, _core, _exchange, _gsd, _shapes
from carom._calls import call
from carom._extras import require
from carom._frame_data import FrameData
from carom._reports import for_notebook
from carom.errors import InputError


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Frame(FrameData):
    """N particles and their box, in d = 2 or 3 dimensions. Its arrays are read-only copies.

    Make one from arrays to start a `Simulation` from it. `dataclasses.replace` gives a changed copy.
    """

    @classmethod
    def _from_library(cls, named: dict[str, Any]) -> "Frame":
        return cls(**{**named, **{name: _shapes.to_keys(named[name], name) for name in _shapes.NAMES}})

    def __repr__(self) -> str:
        box = " x ".join(f"{length:.6g}" for length in self.box)
        return f"<carom.Frame: {len(self)} particles in {box}, at time {self.time:.9g}>"

    def _repr_html_(self) -> str | None:
        try:
            return for_notebook(call(_core.frame_page, self._fields()), "Carom viewer", 520)
        except InputError:
            # A frame may hold what cannot be drawn, such as NaN. The notebook then shows the repr.
            return None

    def to_ase(self, *, unwrapped: bool = False) -> Any:
        """An `ase.Atoms` like that of an exported .xyz, with the arrays "radius", "type" and "name"."""
        return _ase.to_ase(self, unwrapped)

    @classmethod
    def from_ase(cls, atoms: Any, *, diameters: ArrayLike | None = None) -> "Frame":
        """From an `ase.Atoms`. Without `diameters` it must have an array "radius" or "diameter"."""
        if not isinstance(atoms, require("ase").Atoms):
            raise InputError(f"from_ase takes an ase.Atoms, not {type(atoms).__name__}")
        return cls(**_ase.from_ase(atoms, diameters))

    def to_gsd(self) -> Any:
        """A `gsd.hoomd.Frame`: centred on 0, in single precision, with the time and the walls in its log."""
        return _gsd.to_gsd(self)

    @classmethod
    def from_gsd(cls, frame: Any, *, bond_limits: ArrayLike | None = None) -> "Frame":
        """From a `gsd.hoomd.Frame`. Velocities that are all 0, as GSD has them by default, count as none.

        If it has bonds and is not from `to_gsd`, it needs `bond_limits`.
        """
        if not isinstance(frame, require("gsd.hoomd").Frame):
            raise InputError(f"from_gsd takes a gsd.hoomd.Frame, not {type(frame).__name__}")
        return cls(**_gsd.from_gsd(frame, bond_limits))

    def to_freud(self) -> tuple[Any, Any]:
        """(box, points), centred on 0: the `system` that freud's `compute` takes."""
        return _exchange.to_freud(self)

    def to_mdanalysis(self) -> Any:
        """An `MDAnalysis.Universe` of this one frame. See `Frames.to_mdanalysis`."""
        from carom._mdanalysis import universe_of

        return universe_of([self], np.array([self.time]))
