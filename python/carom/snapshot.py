"""Particles in a device's memory, for DLPack."""

from dataclasses import dataclass
from typing import Any

from carom import _core
from carom._arrays import Floats
from carom._calls import call

_CPU = (1, 0)


class DeviceArray:
    """An array for the `from_dlpack` of CuPy, PyTorch or JAX, or on a CPU of NumPy."""

    def __init__(self, core: _core.DeviceArray) -> None:
        self._core = core

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Shares the memory, unless `copy` is True or the array goes from a GPU to the CPU."""
        to_host = dl_device == _CPU != self.__dlpack_device__()
        is_copy = to_host if copy is None else copy
        core = call(self._core.copy, to_host) if is_copy else self._core
        capsule = core.view().__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device)
        if is_copy:
            _core.mark_as_copy(capsule)
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        device: tuple[int, int] = self._core.view().__dlpack_device__()
        return device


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
