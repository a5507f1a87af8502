"""The rate at which a hard-sphere fluid crystallises, by forward flux sampling. It takes a GPU two minutes.

    python configs/nucleation_rate.py

After Ctrl-C or a kill, the same command goes on from nucleation_rate.npz.
"""

import warnings

import carom

BATH = {"temperature": 1, "kick_rate": 0.1}
SYSTEM = {"particles": 2000, "packing_fraction": 0.49}
# Sizes of the largest solid cluster. They lie closest where a step up is least likely.
INTERFACES = [10, 16, 23, 31, 40, 51, 64, 80, 100, 125, 155, 195, 245, 300]

# These stages only prepare the fluids, so it does not matter if their Z drifts.
warnings.filterwarnings("ignore", "a stage: ", carom.CaromWarning)
fluids = [carom.Simulation({"seed": seed, "system": SYSTEM}) for seed in range(264)]
carom.run_together(fluids, time=5, thermostat=BATH)
carom.run_together(fluids, compress={"packing_fraction": 0.53, "rate": 0.01})
carom.run_together(fluids, time=20, thermostat=BATH)
found = carom.forward_flux(
    fluids,
    INTERFACES,
    basin=3,
    time=4,
    flux_time=160,
    trials=160,
    thermostat=BATH,
    checkpoint="nucleation_rate.npz",
)
volume = fluids[0].box.prod()
for size, rate, error in zip(found.interfaces, found.rates / volume, found.rate_errors / volume, strict=True):
    print(f"clusters of {size:3.0f}: {rate:.2e} +- {error:.1e} in unit time and volume")
