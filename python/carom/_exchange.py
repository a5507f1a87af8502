"""What the conversions of frames to and from other libraries share, and the one to freud."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom._arrays import in_3d
from carom._calls import warn
from carom._extras import require
from carom._frame_data import FrameData


def warn_of_losses(call: str, losses: Iterable[str]) -> None:
    if names := ", ".join(losses):
        warn(f"{call} leaves out {names}")


def rules_of(frame: FrameData, *, bar: Iterable[str]) -> list[str]:
    """Names what a frame has that steers its particles, bar what the other library keeps."""
    materials = frame.materials
    present = {
        "the pairs": len(frame.pairs) > 0,
        "the bonds": len(frame.bonds) > 0,
        "the container": frame.container is not None,
        "the obstacles": len(frame.obstacles) > 0,
        "which species are fixed": any(each["fixed"] for each in materials),
        "the inertia": any("inertia" in each for each in materials),
    }
    return [name for name, is_there in present.items() if is_there and name not in bar]


def boundary_of(periodic: Any) -> list[str]:
    return ["periodic" if each else "wall" for each in periodic]


def cell_of(frame: FrameData) -> NDArray[np.float64]:
    """The edges as rows, with a depth of 1 for disks."""
    cell = np.eye(3)
    cell[: frame.dimensions, : frame.dimensions] = frame.edges
    return cell


def tilt_factors(frame: FrameData) -> NDArray[np.float64]:
    """GSD and freud divide each tilt by the height of its edge."""
    factors: NDArray[np.float64] = frame.tilt / cell_of(frame).diagonal()[[1, 2, 2]]
    return factors


def centred(frame: FrameData) -> NDArray[np.float32]:
    """In [-L/2, L/2) even after the rounding to single precision."""
    if frame.tilt.any():
        fractions = frame.wrapped_positions @ np.linalg.inv(frame.edges) - 0.5
        return in_3d(np.clip(fractions, -0.5 + 1e-7, 0.5 - 1e-7) @ frame.edges).astype(np.float32)
    half = (frame.box / 2).astype(np.float32)
    inside = np.clip(frame.wrapped_positions - frame.box / 2, -half, np.nextafter(half, np.float32(0)))
    return in_3d(inside).astype(np.float32)


def to_freud(frame: FrameData) -> tuple[Any, Any]:
    box = require("freud").Box(*[*frame.box, 0][:3], *tilt_factors(frame), is2D=frame.dimensions == 2)
    box.periodic = [*frame.periodic, True][:3]
    return box, centred(frame)
