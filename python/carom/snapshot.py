"""Particles in a device's memory, for DLPack."""

from dataclasses import dataclass
from typing import Any, Protocol

from carom._arrays import Floats


class DeviceArray(Protocol):
    """An array for the `from_dlpack` of CuPy, PyTorch or JAX, or on a CPU of NumPy."""

    def __dlpack__(self, **keywords: Any) -> Any: ...

    def __dlpack_device__(self) -> tuple[int, int]: ...


@dataclass(frozen=True)
class Snapshot:
    """Copies of the particles in the memory of a simulation's device. They may outlive it, and be edited."""

    device: str
    box: Floats
    positions: DeviceArray
    """(N, d), unwrapped."""
    velocities: DeviceArray
    radii: DeviceArray
    masses: DeviceArray
    species: DeviceArray
