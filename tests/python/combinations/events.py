"""Works out where each event of the log happened, and what momentum it passed on."""

from dataclasses import dataclass

import numpy as np

from . import geometry

KICK, TETHER = -7, -8


def gravity(case):
    return np.array([*case.stage.get("gravity", [0, 0]), 0.0][:3])


def mobile(case, result):
    return ~np.array([species.get("fixed", False) for species in case.config["species"]])[result.species[0]]


@dataclass
class Flights:
    """Every free flight of every particle: first those from the stage's start, then those from each event."""

    particle: np.ndarray
    start: np.ndarray
    duration: np.ndarray
    position: np.ndarray
    velocity: np.ndarray
    acceleration: np.ndarray
    # The change of velocity with which it began.
    jump: np.ndarray
    # The flights that an event's first and second particle begin. A surface begins none.
    of_first: np.ndarray
    of_second: np.ndarray
    # Each particle's last flight.
    last: np.ndarray

    def final_velocity(self):
        return self.velocity + self.acceleration * self.duration[:, None]

    def displacement(self):
        return (self.velocity + self.final_velocity()) / 2 * self.duration[:, None]


def replay(case, result):
    """The first frame and the log give the whole trajectory of a ballistic stage."""
    log, count = result.log, result.mass.shape[1]
    events, pairs = np.arange(len(log["time"])), np.flatnonzero(log["second"] >= 0)
    particle = np.concatenate([np.arange(count), log["first"], log["second"][pairs]])
    start = np.concatenate([np.zeros(count), log["time"], log["time"][pairs]])
    velocity = np.concatenate([result.velocity[0], log["first_velocity"], log["second_velocity"][pairs]])
    rank = np.concatenate([np.full(count, -1), events, pairs])
    of_second = np.full(len(events), -1)
    of_second[pairs] = count + len(events) + np.arange(len(pairs))
    flights = Flights(
        particle=particle,
        start=start,
        duration=np.zeros_like(start),
        position=np.zeros_like(velocity),
        velocity=velocity,
        acceleration=np.outer(mobile(case, result)[particle], gravity(case)),
        jump=np.zeros_like(velocity),
        of_first=count + events,
        of_second=of_second,
        last=np.zeros(count, int),
    )
    histories = np.split(np.lexsort((rank, particle)), np.cumsum(np.bincount(particle))[:-1])
    for own in histories:
        flights.duration[own] = np.diff(start[own], append=result.time[-1])
    moved, arriving = flights.displacement(), flights.final_velocity()
    for index, own in enumerate(histories):
        flights.position[own] = result.position[0, index] + np.cumsum(moved[own], axis=0) - moved[own]
        flights.jump[own[1:]] = velocity[own[1:]] - arriving[own[:-1]]
        flights.last[index] = own[-1]
    return flights


@dataclass
class Impulses:
    """Of the events in `which`: the momentum that the first particle gained, and the lever to its centre."""

    which: np.ndarray
    time: np.ndarray
    second: np.ndarray
    impulse: np.ndarray
    lever: np.ndarray


def impulses(case, result, which, impulse, position, partner, radius, edges):
    second = result.log["second"][which]
    lever = geometry.nearest_image(case, position - partner, edges)
    tethered = second == TETHER
    points = result.position[0, result.log["first"][which][tethered]]
    lever[tethered] = geometry.nearest_image(case, position[tethered] - points, edges[tethered])
    for code in np.unique(second[(second < 0) & ~tethered]):
        hits = second == code
        normal = 0 if code == KICK else geometry.normals(case, result, code, position[hits], edges[hits])
        lever[hits] = normal * radius[hits, None]
    return Impulses(which, result.log["time"][which], second, impulse, lever)


def from_flights(case, result, flights):
    first = result.log["first"]
    impulse = result.mass[0, first, None] * flights.jump[flights.of_first]
    here, there = flights.position[flights.of_first], flights.position[flights.of_second]
    edges = np.broadcast_to(result.edges[0], (len(first), 3, 3))
    return impulses(case, result, np.arange(len(first)), impulse, here, there, result.radius[0, first], edges)


def from_frames(case, result):
    """Where the log cannot be replayed: the events whose particles had no other between two frames."""
    time, first, second = (result.log[key] for key in ["time", "first", "second"])
    frame = np.clip(np.searchsorted(result.time, time) - 1, 0, len(result.time) - 2)
    partner = np.where(second >= 0, second, first)
    events = np.zeros(result.mass.shape, int)
    np.add.at(events, (frame, first), 1)
    np.add.at(events, (frame[second >= 0], second[second >= 0]), 1)
    # A swap changes a velocity too, and shows as a change of mass.
    events[:-1] += np.abs(result.mass[1:] / result.mass[:-1] - 1) > 1e-9
    # So does each time step of a bath or a force.
    if time_step := result.summary["time_step"]:
        begun = np.floor((result.time + [[-1e-9], [1e-9]]) / time_step)
        events[:-1] += (begun[1, 1:] != begun[0, :-1])[:, None]
    which = np.flatnonzero((events[frame, first] == 1) & (events[frame, partner] == 1))
    time, frame, first, partner = time[which], frame[which], first[which], partner[which]

    def position(particle):
        return result.position[frame, particle] + result.velocity[frame, particle] * since[:, None]

    since, between = time - result.time[frame], np.diff(result.time)[frame]
    jump = (
        result.velocity[frame + 1, first] - result.velocity[frame, first] - np.outer(between, gravity(case))
    )
    impulse = result.mass[frame, first, None] * jump
    radius, edges = result.radius[frame, first], result.edges[frame]
    return impulses(case, result, which, impulse, position(first), position(partner), radius, edges)
