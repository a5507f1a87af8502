"""Checks the free energies of crystals against published values. The defaults are sized for one data-centre GPU.

fcc  the excess free energy at number density 1.04086, extrapolated in N
hcp  that of hcp less that of fcc, near close packing and in the same box

configs/phase_diagram.py gives the coexistence pressure.
"""

import argparse
import math
from typing import Any

import carom
import numpy as np

# Polson, Trizac, Pronk and Frenkel, J. Chem. Phys. 112, 5339; and Elser, arXiv:1403.1784.
PUBLISHED_FCC, PUBLISHED_DIFFERENCE = 5.91889, 0.001164


def free_energy(options: argparse.Namespace, name: str, **system: Any) -> tuple[int, float, float]:
    crystal = carom.Simulation({"system": system}, device=options.device)
    summary = crystal.run(free_energy={"error": options.error}).summary
    mean, error = summary["free_energy"]["mean"], summary["free_energy"]["error"]
    print(
        f"  {name}, N = {len(crystal)}: {mean:.5f} +- {error:.5f} in {summary['seconds']:.0f} s", flush=True
    )
    return len(crystal), mean, error


def fcc(options: argparse.Namespace) -> None:
    rows = [
        free_energy(options, "fcc", start="fcc", cells=[n] * 3, number_density=1.04086) for n in options.cells
    ]
    sizes, means, errors = np.array(rows).T
    smooth = means + np.log(sizes) / sizes
    line, covariance = np.polyfit(1 / sizes, smooth, 1, w=1 / errors, cov="unscaled")
    print(f"  infinite N: {line[1]:.5f} +- {math.sqrt(covariance[1, 1]):.5f}; published {PUBLISHED_FCC}")


def hcp(options: argparse.Namespace) -> None:
    side = options.layers

    def stacked(name: str, period: int) -> tuple[int, float, float]:
        """Close-packed layers, each shifted from the last, which repeat after so many."""
        sites = [["A", x, (x + layer / 3) % 1, layer / period] for layer in range(period) for x in (0, 0.5)]
        basis = {"cell": [1, math.sqrt(3), period * math.sqrt(2 / 3)], "sites": sites}
        return free_energy(
            options, name, basis=basis, cells=[side, side // 2, side // period], number_density=1.4
        )

    (size, cubic, cubic_error), (_, hexagonal, hexagonal_error) = stacked("fcc", 3), stacked("hcp", 2)
    # hcp has half as many translations of its lattice, which counts for nothing in a large crystal.
    difference, error = hexagonal - cubic + math.log(2) / size, math.hypot(cubic_error, hexagonal_error)
    print(f"  difference: {difference:.5f} +- {error:.5f}; published {PUBLISHED_DIFFERENCE} at close packing")


def main() -> None:
    checks = {check.__name__: check for check in (fcc, hcp)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checks", nargs="+", choices=list(checks))
    parser.add_argument("--device", default="cuda", help="as for carom (default: cuda)")
    parser.add_argument("--error", type=float, default=0.0002, help="of each free energy (default: 0.0002)")
    parser.add_argument(
        "--cells", type=int, nargs="+", default=[4, 5, 8], help="of fcc, along a side (default: 4 5 8)"
    )
    parser.add_argument("--layers", type=int, choices=[6, 12, 18], default=12, help="of hcp (default: 12)")
    options = parser.parse_args()
    for name in options.checks:
        print(name)
        checks[name](options)


if __name__ == "__main__":
    main()
