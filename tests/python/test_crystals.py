import carom
import numpy as np
import pytest


def solid_fraction(simulation, **rule):
    return simulation.run(time=1e-3, measure={"crystal": rule}).summary["solid_fraction"]["mean"]


@pytest.mark.filterwarnings("ignore:.*still drifting")
@pytest.mark.parametrize(
    ("name", "ratio", "cells", "solid", "fluid"),
    [
        ("nacl", 0.414, [3, 3, 3], 0.6, 0.52),
        ("cscl", 0.73, [5, 5, 5], 0.62, 0.53),
        ("alb2", 0.55, [5, 3, 5], 0.62, 0.53),
        ("mgzn2", 0.8, [3, 2, 2], 0.58, 0.54),
        ("nazn13", 0.57, [2, 2, 2], 0.6, 0.53),
        ("bcc", None, [5, 5, 5], 0.66, 0.5),
        ("square", None, [14, 14], 0.78, 0.6),
    ],
)
def test_each_rule_tells_its_crystal_from_the_fluid(name, ratio, cells, solid, fluid):
    species = [{}, {"diameter": ratio}] if ratio else [{}]
    crystal = carom.Simulation(
        {"system": {"start": name, "cells": cells, "packing_fraction": solid}, "species": species}
    )
    counted = [
        {**one, "count": int(count)} for one, count in zip(species, np.bincount(crystal.species), strict=True)
    ]
    liquid = carom.Simulation(
        {"system": {"packing_fraction": fluid, "dimensions": len(cells)}, "species": counted}
    )
    carom.run_together([crystal, liquid], collisions_per_particle=100 if ratio else 3)
    assert solid_fraction(crystal, lattice=name) > 0.9
    assert solid_fraction(liquid, lattice=name) < 0.05


def test_a_run_looks_for_the_crystal_that_it_starts_from():
    system = {"start": "mgzn2", "cells": [3, 2, 2], "packing_fraction": 0.62}
    laves = carom.Simulation({"system": system, "species": [{}, {"diameter": 0.8}]}, output="laves.h5md")
    assert solid_fraction(laves, lattice="fcc") == 0
    with pytest.raises(carom.InputError, match="only the 96 particles"):
        laves.run(stop={"largest_cluster": 97})
    assert (
        laves.run(stop={"largest_cluster": 96, "every": 0.1}, measure={"crystal": {}}).summary["stop_time"]
        == 0.1
    )
    properties = laves.result().frames[-1].properties
    np.testing.assert_array_equal(properties["solid"], laves.species == 0)
    assert properties["ql"][:96].min() > 0.2


def test_a_species_is_followed_through_swaps():
    system = {"start": "cscl", "cells": [4, 4, 4], "packing_fraction": 0.3}
    mixture = carom.Simulation({"system": system, "species": [{}, {"diameter": 0.99}]}, output="swaps.h5md")
    rule = {"species": "B", "l": 4, "every": 0.05}
    stage = mixture.run(time=0.05, swap={"every": 0.01}, measure={"crystal": rule, "Q": rule})
    assert (mixture.species[:64] == 1).any()
    np.testing.assert_array_equal(mixture.result().frames[-1].properties["q4"] > 0, mixture.species == 1)
    assert mixture.run(time=1e-3, measure={"Q": rule}).table("Q")["Q"][0] == pytest.approx(
        stage.table("Q")["Q"][-1]
    )


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        ({"Q": {"species": "B"}}, "unknown species"),
        ({"Q": {"l": 25}}, "up to 24"),
        ({"psi": {"n": 4}}, "needs two dimensions"),
        ({"crystal": {"n": 4}}, "l in three"),
        ({"crystal": {"lattice": "mgzn"}}, "did you mean 'mgzn2'"),
    ],
)
def test_an_order_that_cannot_be_taken_is_refused(fluid, measure, message):
    with pytest.raises(carom.InputError, match=message):
        carom.Simulation(fluid).run(time=1, measure=measure)
