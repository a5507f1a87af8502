"""Where hard spheres freeze, from the crystal's free energy and both equations of state. Sized for a GPU.

    python configs/phase_diagram.py

A number after the name, such as 0.05, scales the effort.
"""

import sys
from typing import Any

import carom
import numpy as np

EFFORT = float(sys.argv[1]) if len(sys.argv) > 1 else 1
PARTICLES = 2048 if EFFORT >= 1 else 864
REFERENCE = 0.545


def spheres(fraction: float, particles: int, start: str) -> carom.Simulation:
    return carom.Simulation(
        {"system": {"particles": particles, "packing_fraction": fraction, "start": start}}
    )


def equation_of_state(fractions: Any, start: str, degree: int, grid: Any) -> tuple[Any, Any]:
    """Z on a grid of packing fractions, and the integral of (Z - 1) / fraction from the first of them."""
    systems = [spheres(fraction, PARTICLES, start) for fraction in fractions]
    carom.run_together(systems, collisions_per_particle=300)
    stages = carom.run_together(systems, collisions_per_particle=10_000 * EFFORT)
    slopes = np.array([stage.summary["Z"]["mean"] - 1 for stage in stages]) / fractions
    # Without its pole the slope is nearly a straight line.
    slope = np.polyval(np.polyfit(fractions, slopes * (1 - fractions) ** 3, degree), grid) / (1 - grid) ** 3
    return 1 + grid * slope, np.append(0, np.cumsum(np.diff(grid) * (slope[1:] + slope[:-1]) / 2))


def branch(grid: Any, z: Any, excess: Any) -> tuple[Any, Any]:
    """The pressure and the chemical potential."""
    density = 6 / np.pi * grid
    return density * z, np.log(density) + excess + z - 1


# The free energy of N spheres, plus ln(N) / N, is linear in 1 / N.
sizes = np.array([256, PARTICLES])
stages = [spheres(REFERENCE, int(n), "fcc").run(free_energy={"error": 0.0005 / EFFORT**0.5}) for n in sizes]
found = np.array([stage.summary["free_energy"]["mean"] for stage in stages])
reference = np.polyfit(1 / sizes, found + np.log(sizes) / sizes, 1)[1]

fluid, solid = np.linspace(0, 0.505, 2000), np.linspace(0.53, 0.56, 2000)
fluid_pressure, fluid_potential = branch(
    fluid[1:], *(values[1:] for values in equation_of_state(np.linspace(0.03, 0.5, 24), "random", 4, fluid))
)
# A fixed N lacks the fluid's longest wave of density, which lowers its free energy by this much.
fluid_potential += np.log(np.gradient(fluid_pressure, 6 / np.pi * fluid[1:])) / (2 * PARTICLES)
solid_z, work = equation_of_state(np.linspace(0.535, 0.56, 8), "fcc", 2, solid)
solid_pressure, solid_potential = branch(solid, solid_z, reference + work - np.interp(REFERENCE, solid, work))

gain = np.interp(solid_pressure, fluid_pressure, fluid_potential) - solid_potential
crossing = np.argmin(np.abs(gain))
pressure = solid_pressure[crossing]
print(f"the crystal's excess free energy at packing fraction {REFERENCE}: {reference:.4f}")
print(f"fluid up to packing fraction {np.interp(pressure, fluid_pressure, fluid[1:]):.4f}")
print(f"crystal from {solid[crossing]:.4f}, at pressure {pressure:.3f}")
