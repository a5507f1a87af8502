"""The rate at which a hard-sphere fluid crystallises, by forward flux sampling. Sized for a GPU.

    python configs/nucleation_rate.py

After Ctrl-C or a kill, the same command goes on from nucleation_rate.npz.
"""

import carom

BATH = {"temperature": 1, "kick_rate": 0.1}
SYSTEM = {"particles": 2000, "packing_fraction": 0.53}

fluids = [carom.Simulation({"seed": seed, "system": SYSTEM}) for seed in range(64)]
carom.run_together(fluids, time=50, thermostat=BATH)
found = carom.forward_flux(
    fluids,
    [16, 22, 30, 40, 52, 66, 84, 110, 150, 200],  # sizes of the largest solid cluster
    basin=5,
    time=2,
    flux_time=500,
    thermostat=BATH,
    checkpoint="nucleation_rate.npz",
)
volume = fluids[0].box.prod()
for size, rate, error in zip(found.interfaces, found.rates / volume, found.rate_errors / volume, strict=True):
    print(f"clusters of {size:3.0f}: {rate:.2e} +- {error:.1e} in unit time and volume")
