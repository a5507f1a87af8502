"""What stepping from Python costs. Usage: python_steps.py cpu|cuda [SYSTEMS]"""

import statistics
import sys
import time
import warnings

import carom


def step_cost(device: str) -> None:
    """The time that is not the stage's own, in a step that reads and assigns all of 4,000 particles."""
    sim = carom.Simulation(
        {"system": {"particles": 4000, "packing_fraction": 0.45}}, device=device, threads=1
    )
    costs = []
    for _ in range(100):
        began = time.perf_counter()
        sim.assign(positions=sim.positions + 1e-3, velocities=-sim.velocities)
        seconds = sim.run(time=0.02).summary["seconds"]
        costs.append(time.perf_counter() - began - seconds)
    print(f"a step adds {1e3 * statistics.median(costs):.2f} ms (median; least {1e3 * min(costs):.2f})")


if __name__ == "__main__":
    warnings.simplefilter("ignore", carom.CaromWarning)
    step_cost(sys.argv[1])
