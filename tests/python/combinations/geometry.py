"""Volumes, areas and normals of the shapes that features.py uses, in closed form."""

import numpy as np

CONTAINER, FIRST_OBSTACLE = -9, -10


def ball(radius, d):
    return np.pi * radius**d * (4 / 3 if d == 3 else 1)


def sides(case, edges):
    return np.diagonal(edges, axis1=-2, axis2=-1)[..., : case.dimensions]


def whole_volume(case, edges):
    lengths = sides(case, edges)
    shape = case.system.get("container", {}).get("shape")
    if shape == "sphere":
        return ball(lengths[..., -1] / 2, case.dimensions)
    if shape == "cylinder":
        return ball(lengths[..., -1] / 2, 2) * lengths[..., 0]
    return lengths.prod(axis=-1)


def open_volume(case, edges):
    lengths, volume = sides(case, edges), whole_volume(case, edges)
    for obstacle in case.config.get("obstacle", []):
        if obstacle["shape"] == "sphere":
            volume = volume - ball(obstacle["diameter"] / 2, case.dimensions)
        elif obstacle["shape"] == "cylinder":
            volume = volume - ball(obstacle["diameter"] / 2, 2) * lengths[..., 1]
        else:
            volume = volume * obstacle["centre"][-1] / lengths[..., -1]
    return volume


def open_area(case, edges, code):
    """Of the wall or container that has this code in the log."""
    lengths = sides(case, edges).copy()
    if code == CONTAINER:
        curved = 2 if case.system["container"]["shape"] == "cylinder" else case.dimensions
        return curved * whole_volume(case, edges) / (lengths[..., -1] / 2)
    for obstacle in case.config.get("obstacle", []):
        if obstacle["shape"] == "plane":
            lengths[..., -1] = obstacle["centre"][-1]
    return lengths.prod(axis=-1) / lengths[..., (-1 - code) // 2]


def surface_name(code):
    if code == CONTAINER:
        return "container"
    if code <= FIRST_OBSTACLE:
        return f"obstacle{FIRST_OBSTACLE - code}"
    axis, is_high = divmod(-1 - code, 2)
    return "xyz"[axis] + ("_high" if is_high else "_low")


def nearest_image(case, separation, edges):
    separation = separation.copy()
    for axis in sorted(case.axes - case.walled, reverse=True):
        separation -= np.round(separation[..., [axis]] / edges[..., axis, [axis]]) * edges[..., axis, :]
    return separation


def normals(case, result, code, position, edges):
    """From a surface towards the particles that touch it at these positions."""
    if code > CONTAINER:
        axis, is_high = divmod(-1 - code, 2)
        return np.tile(np.eye(3)[axis] * (-1 if is_high else 1), (len(position), 1))
    shape = case.system["container"] if code == CONTAINER else case.config["obstacle"][FIRST_OBSTACLE - code]
    if shape["shape"] == "plane":
        return np.tile([*shape["normal"], 0][:3], (len(position), 1))
    centre = edges.sum(axis=-2) / 2 if code == CONTAINER else result.obstacle_centres[FIRST_OBSTACLE - code]
    outwards = nearest_image(case, position - centre, edges)
    outwards[:, case.dimensions :] = 0
    if shape["shape"] == "cylinder":
        outwards[:, "xyz".index(shape["axis"])] = 0
    return outwards / np.linalg.norm(outwards, axis=1, keepdims=True) * (-1 if code == CONTAINER else 1)
