"""The numbers of a stage's summary, from their definitions, its dense frames and its log."""

from dataclasses import dataclass

import numpy as np

from . import events, geometry

# Of a sum of some thousand terms, each of which has come through a few dozen flights.
ROUNDING = 1e-9
# Carom finds the open volume numerically. The smallest obstacle here closes 200 times this share.
QUADRATURE = 1e-4
# The standard deviations that a statistical estimate may be off by.
DEVIATIONS = 5


@dataclass
class Bounded:
    """A number or an array, and how far from it the right one can lie."""

    value: np.ndarray
    slack: np.ndarray

    def __add__(self, other):
        return Bounded(self.value + other.value, self.slack + other.slack)

    def __mul__(self, factor):
        return Bounded(self.value * factor, self.slack * abs(factor))

    def __getitem__(self, index):
        return Bounded(self.value[index], self.slack[index])

    def trace(self):
        return Bounded(np.trace(self.value), np.trace(self.slack))


def outer(left, right):
    return left[..., :, None] * right[..., None, :]


class Recomputed:
    def __init__(self, case, result):
        self.case, self.result, self.d = case, result, case.dimensions
        self.duration = result.time[-1]
        self.mobile = events.mobile(case, result)
        self.count = np.count_nonzero(self.mobile)
        self.mass = result.mass * self.mobile
        is_isolated = not case.held and "gravity" not in case.stage
        self.freedom = self.d * (self.count - is_isolated)
        self.free_axes = sorted(case.axes - case.held)
        self.flowing = sorted(case.flowing & case.held)
        self.is_fitted = outer(*[np.isin(range(3), self.flowing)] * 2)
        self.volume = geometry.open_volume(case, result.edges)
        self.quadrature = QUADRATURE if "obstacle" in case.config else ROUNDING
        self.has_inertia = "brownian" not in case.stage
        if case.ballistic:
            self.flights = events.replay(case, result)
            self.hits = events.from_flights(case, result, self.flights)
        elif self.has_inertia:
            self.hits = events.from_frames(case, result)

    def time_average(self, series):
        """By trapezoids, each of which errs by up to half its step, with a sign of its own."""
        weights = np.diff(self.result.time) / self.duration
        mean = np.tensordot(weights, series[1:] + series[:-1], 1) / 2
        # An event falls anywhere between two frames, so the deviation is its step over sqrt 12.
        variance = np.tensordot(weights**2, np.diff(series, axis=0) ** 2, 1) / 12
        return Bounded(mean, DEVIATIONS * np.sqrt(variance) + ROUNDING * np.abs(series).max())

    def counts(self):
        log = self.result.log
        is_pair, is_core = log["second"] >= 0, np.isin(log.get("passage", 0 * log["second"]), [0, 4])
        return {
            "collisions": np.count_nonzero(is_pair & is_core),
            "step_events": np.count_nonzero(~is_core | (log["second"] == events.TETHER)),
            "kicks": np.count_nonzero(log["second"] == events.KICK),
            "wall_hits": np.count_nonzero(np.isin(log["second"], list(self.surfaces()))),
        }

    def mean_free_time(self):
        second = self.result.log["second"]
        flights_ended = np.sum(1 + self.mobile[second[second >= 0]]) + np.sum(second == events.TETHER)
        return self.count * self.duration / flights_ended

    def solid_volume(self):
        return geometry.ball(self.result.radius, self.d).sum(axis=1)

    def velocity_of_centre(self):
        """At each frame, along the axes that keep their momentum."""
        centre = np.einsum("fn,fna->fa", self.mass, self.result.velocity) / self.mass.sum(axis=1)[:, None]
        return centre * np.isin(range(3), self.free_axes)

    def heat_of_frames(self):
        """The sum of m v v about the mean flow at each frame. The flow is fitted by one polynomial."""
        weighted = (self.result.velocity - self.velocity_of_centre()[:, None]) * np.sqrt(self.mass)[..., None]
        heat = weighted.transpose(0, 2, 1) @ weighted
        if not self.flowing:
            return heat
        basis = np.linalg.qr(self.shapes_of_flow() * np.sqrt(self.mass)[..., None])[0]
        rest = weighted - basis @ (basis.transpose(0, 2, 1) @ weighted)
        restored = rest.transpose(0, 2, 1) @ rest * self.count / (self.count - basis.shape[-1])
        return np.where(self.is_fitted, restored, heat)

    def shapes_of_flow(self):
        across = sorted(self.case.uneven)
        place = (
            self.result.position[..., across] / geometry.sides(self.case, self.result.edges)[:, None, across]
        )
        if not across:
            return np.ones((*self.mass.shape, 1))
        coordinate = place[..., 0] if len(across) == 1 else np.linalg.norm(place - 0.5, axis=-1)
        return coordinate[..., None] ** np.arange(6)

    def noise_of_fit(self, heat):
        """Two fits of one frame's flow take out different random shares of its heat.

        Lines through layers of 12 have N / 6 parameters, and the polynomial 6. Each takes kT, give or take
        sqrt 2 kT, from the N kT of a component.
        """
        size = np.sqrt(outer(np.diagonal(heat), np.diagonal(heat)))
        return size * self.is_fitted * np.sqrt(2 * (self.count / 6 + 6)) / self.count

    def heat(self, weight=None):
        """The time average of the sum of m v v about the mean flow, times a weight for each frame."""
        weight = np.ones_like(self.volume) if weight is None else weight
        sampled = self.time_average(self.heat_of_frames() * weight[:, None, None])
        # Velocities forget themselves about once a unit of time, which is the least that Carom samples.
        fit = DEVIATIONS * self.noise_of_fit(sampled.value) / np.sqrt(self.duration)
        # So is the stress between an axis of free fall and a held one. One sample is good to 1 / sqrt N.
        falls = np.isin(range(3), self.free_axes) & (events.gravity(self.case) != 0)
        crosses = outer(falls, np.isin(range(3), list(self.case.held)))
        size = np.trace(sampled.value) / self.d
        fit = fit + (crosses | crosses.T) * DEVIATIONS * size / np.sqrt(self.count * self.duration)
        if not self.case.ballistic or np.ptp(weight) > 0:
            return Bounded(sampled.value, sampled.slack + fit)
        flights, is_held = self.flights, ~np.isin(range(3), self.free_axes)
        centre = self.velocity_of_centre()[0] + np.outer(flights.start, events.gravity(self.case) * ~is_held)
        change = flights.acceleration * is_held * flights.duration[:, None]
        middle = flights.velocity - centre + change / 2
        mean_square = outer(middle, middle) + outer(change, change) / 12
        share = self.mass[0, flights.particle] * flights.duration / self.duration
        exact = np.tensordot(share, mean_square, 1) * weight[0]
        return Bounded(
            np.where(fit > 0, sampled.value, exact),
            np.where(fit > 0, sampled.slack + fit, ROUNDING * exact.max()),
        )

    def temperature(self):
        return self.heat().trace() * (1 / self.freedom)

    def rate(self, terms, among):
        """The sum for each unit of time over the events `among`, of which `terms` has those in self.hits."""
        terms = terms[among[self.hits.which]]
        missing = np.count_nonzero(among) - len(terms)
        total, size = terms.sum(axis=0), np.sqrt((terms**2).mean(axis=0)) if len(terms) else np.inf
        if self.case.ballistic:
            return Bounded(total, ROUNDING * np.abs(terms).sum() + 0 * total) * (1 / self.duration)
        # The missing events are like the others, though fast particles have more than their share of them.
        # The largest component sets the noise, since a changing box nudges all of them between frames.
        mean = total / max(len(terms), 1)
        slack = DEVIATIONS * np.sqrt(missing + 1) * np.max(size) + missing * np.abs(mean) / 2
        return Bounded(total + missing * mean, slack) * (1 / self.duration)

    def at_hits(self, series):
        return np.interp(self.hits.time, self.result.time, series)

    def virial(self, weight):
        hits, impulse = self.hits, self.hits.impulse.copy()
        for code in range(-6, 0):
            if geometry.surface_name(code) in self.case.stage.get("wall_temperature", {}):
                impulse[hits.second == code] *= np.where(np.arange(3) == (-1 - code) // 2, 1, 2)
        terms = outer(hits.lever, impulse) * self.at_hits(weight * self.magnification())[:, None, None]
        return self.rate((terms + terms.transpose(0, 2, 1)) / 2, self.result.log["second"] != events.KICK)

    def magnification(self):
        """A compression of all sides shows the lengths shrunken, but not the times and velocities."""
        lengths = geometry.sides(self.case, self.result.edges)[:, 0]
        is_rescaled = "compress" in self.case.stage and "axes" not in self.case.stage["compress"]
        return lengths[0] / lengths if is_rescaled else np.ones_like(lengths)

    def blur(self, bounded, size):
        """Carom divides by one volume or area for each lap, and a stage here has at least two."""
        share = np.ptp(np.log(size)) / 4 + self.quadrature
        return Bounded(bounded.value, bounded.slack + np.abs(bounded.value).max() * share)

    def pressure_tensor(self):
        kinetic = self.heat(1 / self.volume) * (self.d * self.count / self.freedom)
        return self.blur(kinetic + self.virial(1 / self.volume), self.volume)

    def surfaces(self):
        return {int(code) for code in self.result.log["second"] if code < 0} - {events.KICK, events.TETHER}

    def wall_pressure(self, code):
        area = geometry.open_area(self.case, self.result.edges, code)
        length = np.maximum(np.linalg.norm(self.hits.lever, axis=1), 1e-300)
        normal = (self.hits.lever * self.hits.impulse).sum(axis=1) / length
        terms = normal * self.at_hits(self.magnification() / area)
        return self.blur(self.rate(terms, self.result.log["second"] == code), area)

    def forces(self):
        second = self.result.log["second"]
        targets = {geometry.surface_name(code): second == code for code in self.surfaces()}
        held = (second == events.TETHER) | ((second >= 0) & ~self.mobile[np.maximum(second, 0)])
        if held.any() or not self.mobile.all():
            targets["fixed_particles"] = held
        return {name: self.rate(-self.hits.impulse, among) for name, among in targets.items()}

    def wall_heat(self, code):
        """In a ballistic stage of smooth particles."""
        mean_velocity = self.result.log["first_velocity"] - self.flights.jump[self.flights.of_first] / 2
        return np.sum((self.hits.impulse * mean_velocity)[self.hits.second == code]) / self.duration

    def kinetic_energy(self):
        return np.einsum("fn,fna->f", self.mass, self.result.velocity**2) / 2

    def rotational_energy(self, about_the_flow=False):
        turning = [0, 0, -self.case.stage.get("shear_rate", 0) / 2 * about_the_flow]
        inertia = (0.4 if self.d == 3 else 0.5) * self.mass * self.result.radius**2
        return np.einsum("fn,fna->f", inertia, (self.result.spin - turning) ** 2) / 2

    def pair_energy(self, frame):
        if "steps" not in self.case.features:
            return 0.0
        result = self.result
        position, radius = result.position[frame], result.radius[frame]
        separation = geometry.nearest_image(self.case, position[:, None] - position, result.edges[frame])
        distance = np.linalg.norm(separation, axis=-1) / (radius[:, None] + radius)
        counts = self.mobile[:, None] | self.mobile
        counts[tuple(result.bonds.T)] = counts[tuple(result.bonds.T[::-1])] = False
        ends, energies = np.transpose(self.case.config["pair"][0]["steps"])
        return np.append(energies, 0)[np.searchsorted(ends, distance[np.triu(counts, 1)])].sum()

    def work_of_gravity(self):
        if self.case.ballistic:
            # Frames count positions from the low walls, which may move.
            moved = self.mass[0, self.flights.particle] @ self.flights.displacement()
        else:
            moment = np.einsum("fn,fna,f->fa", self.mass, self.result.position, self.magnification())
            moved = moment[-1] - moment[0]
        return moved @ events.gravity(self.case)

    def energy_gained(self):
        motion = self.kinetic_energy() + self.rotational_energy()
        return motion[-1] - motion[0] + self.pair_energy(-1) - self.pair_energy(0) - self.work_of_gravity()

    def energy_put_in(self):
        """By kicks, thermal walls and moving walls, in a ballistic stage. The log holds no spins."""
        hits, stage, total = self.hits, self.case.stage, 0.0
        mean_velocity = self.result.log["first_velocity"] - self.flights.jump[self.flights.of_first] / 2
        for code in self.surfaces() | {events.KICK}:
            among = hits.second == code
            if code == events.KICK or geometry.surface_name(code) in stage.get("wall_temperature", {}):
                total += np.sum(hits.impulse[among] * mean_velocity[among])
                continue
            wall = stage.get("wall", {}).get(geometry.surface_name(code), {})
            total += np.sum(hits.impulse[among, : self.d] * wall.get("velocity", 0))
            if "vibration" in wall:
                omega = 2 * np.pi * wall["vibration"]["frequency"]
                speed = (
                    wall["vibration"]["amplitude"]
                    * omega
                    * np.cos(omega * (self.result.start + hits.time[among]))
                )
                total += speed @ hits.impulse[among, self.case.up]
        return total
