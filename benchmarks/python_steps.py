"""What stepping from Python costs. Usage: python_steps.py cpu|cuda [SYSTEMS]"""

import statistics
import sys
import tempfile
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


def together_rate(device: str, count: int, particles: int, steps: int) -> None:
    """Steps of 1,000 collisions a particle, beside sweeps of the same length, in stages and in one piece."""
    system = {"particles": particles, "packing_fraction": 0.45, "start": "fcc"}
    sims = [carom.Simulation({"seed": seed, "system": system}, device=device) for seed in range(count)]
    began, collisions = time.perf_counter(), 0
    for _ in range(steps):
        stages = carom.run_together(sims, collisions_per_particle=1000, progress=False)
        collisions += sum(stage.summary["collisions"] for stage in stages)
    rate = collisions / (time.perf_counter() - began)
    print(f"{count} systems of {particles} in {steps} steps: {rate:.3g} collisions a second")
    del sims
    for parts in (steps, 1):
        stage = {"collisions_per_particle": 1000 * steps // parts}
        config = {"system": system, "stage": [stage] * parts, "sweep": {"replicas": count}}
        with tempfile.TemporaryDirectory() as folder:
            swept = carom.sweep(config, output=folder, device=device, progress=False).summary[
                "collisions_per_second"
            ]
        print(f"  {rate / swept:.0%} of the {swept:.3g} of a sweep in {parts} stages")


if __name__ == "__main__":
    warnings.simplefilter("ignore", carom.CaromWarning)
    step_cost(sys.argv[1])
    if len(sys.argv) > 2:
        together_rate(sys.argv[1], int(sys.argv[2]), particles=500, steps=12)
        together_rate(sys.argv[1], max(int(sys.argv[2]) // 16, 1), particles=4000, steps=6)
