"""The dimension of every number in a config and a summary, as powers of length, time and mass."""

import math

LENGTH, TIME, RATE, ENERGY, NUMBER = (1, 0, 0), (0, 1, 0), (0, -1, 0), (2, -2, 1), (0, 0, 0)


def dimensions_of_keys(d):
    keys = {
        LENGTH: "box diameter bond centre amplitude",
        TIME: "time every mean_free_time contact_time time_step",
        RATE: "kick_rate frequency shear_rate damping_rate rotational_diffusion",
        ENERGY: "temperature temperature_tensor wall_temperature final_temperature rotational_temperature kinetic_energy "
        "final_rotational_temperature pair_energy final_pair_energy energy energy_put_in energy_dissipated",
        (0, 0, 1): "mass",
        (-d, 0, 1): "mass_density",
        (1, -1, 0): "velocity speed at_speed delta drift_velocity",
        (2, -1, 0): "diffusion",
        (2, -3, 1): "heating_rate wall_heat",
        (1, -2, 0): "gravity",
        (1, -2, 1): "force",
        (2 - d, -2, 1): "pressure pressure_tensor wall_pressure swim_pressure",
        (2 - d, -1, 1): "viscosity",
        NUMBER: "seed count length spread normal restitution tangential_restitution friction rate Z final_Z "
        "collisions wall_hits kicks step_events packing_fraction open_packing_fraction "
        "mean_packing_fraction distance final_bridges energy_change worst_overlap swap_acceptance",
    }
    return {key: powers for powers, names in keys.items() for key in names.split()}


def rescaled(value, d, factors, key=None):
    """A config or a summary with its lengths, times and masses multiplied by the three factors."""
    known = dimensions_of_keys(d)
    if key == "steps":
        return [[distance, rescaled(energy, d, factors, "pair_energy")] for distance, energy in value]
    if key == "tether":
        return {**value, "length": value["length"] * factors[0]}
    if isinstance(value, dict):
        # A wall's name, a component, a mean and an error have the dimension of the key above them.
        return {
            k: rescaled(v, d, factors, k if k in known or key not in known else key) for k, v in value.items()
        }
    if isinstance(value, list):
        return [rescaled(item, d, factors, key) for item in value]
    if value is None or isinstance(value, (str, bool)) or known[key] == NUMBER:
        return value
    return value * math.prod(factor**power for factor, power in zip(factors, known[key]))
