"""The report's viewer in Chromium: what it draws, and what the mouse, fingers and keys do to that."""

import dataclasses
import os
import shutil
from pathlib import Path

import carom
import numpy as np
import pytest
from browser import Browser
from numpy.testing import assert_allclose

BLUE, ORANGE, GREEN = (31, 102, 179), (224, 112, 26), (20, 145, 107)
LOWEST, HIGHEST, NO_VALUE = (59, 42, 128), (247, 223, 58), (180, 186, 196)
WALL, BOND, OBSTACLE = (57, 66, 79), (28, 36, 48), (183, 191, 204)
HOSTILE = [
    "</script><script>hacked=1</script>",
    "<!--<script>",
    "\"'><img src=x onerror=hacked=1>",
    "__proto__",
]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if (program := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CAROM_REQUIRE_CHROMIUM") else pytest.skip)("there is no chromium")
    started = Browser(program, tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def browser(chromium):
    chromium.problems.clear()
    yield chromium
    assert chromium.problems == []


def notebook(browser, *shown):
    """Shows things as Jupyter does, and returns their iframes."""
    Path("cells.html").write_text(
        "<!DOCTYPE html><meta charset=utf-8><body style=margin:0>"
        + "".join(each._repr_html_() for each in shown)
    )
    browser.open(Path("cells.html"), height=900 * len(shown))
    return browser.iframes()


def choose(browser, within=None, **values):
    for name, value in values.items():
        control = f"document.querySelector('[name={name}]')"
        events = f"for (const type of ['input', 'change']) {control}.dispatchEvent(new Event(type))"
        browser.evaluate(f"{control}.value = {value!r}; {events}", within)


def texts(browser, selector, within=None):
    return browser.evaluate(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)", within)


def where(pixels, colour):
    """x and y of the pixels that have a flat colour."""
    return np.argwhere(np.abs(pixels - colour).max(axis=2) <= 3)[:, ::-1]


def ball(pixels, colour):
    """The centre and the diameter of the disk or sphere that has this hue, in any light."""
    tint, wanted = pixels - pixels.mean(axis=2, keepdims=True), np.subtract(colour, np.mean(colour))
    strength = np.linalg.norm(tint, axis=2)
    places = np.argwhere((strength > 22) & (tint @ wanted > 0.98 * strength * np.linalg.norm(wanted)))[
        :, ::-1
    ]
    return (places.mean(axis=0), 2 * np.sqrt(len(places) / np.pi)) if len(places) else (None, 0)


def three_spheres():
    """From the blue one, the orange one lies 4 along x and the green one 3 along z."""
    places = [[3, 5, 3], [7, 5, 3], [3, 5, 6]]
    return carom.Frame(places, [10, 10, 10], diameters=[2, 1, 1], species=["A", "B", "C"])


def test_disks_are_to_scale_with_their_walls_bonds_and_obstacles(browser):
    frame = carom.Frame(
        [[9, 7], [2.5 + 20, 2], [10.5, 2]],
        [10, 10],
        tilt=[3, 0, 0],
        boundary=["periodic", "wall"],
        diameters=[2, 1, 1],
        species=["A", "B", "C"],
        bonds=[[1, 2]],
        bond_limits=[1, 3],
        obstacles=[{"shape": "sphere", "centre": [1.8, 6], "diameter": 2}],
    )
    pixels = browser.canvas(*notebook(browser, frame))
    floor_and_lid = where(pixels, WALL)
    top, bottom = floor_and_lid[:, 1].min() + 1, floor_and_lid[:, 1].max() - 1
    scale, left = (bottom - top) / 10, floor_and_lid[:, 0].min()

    def in_box(places):
        return (places - np.array([left, bottom])) * [1, -1] / scale

    assert_allclose(in_box(floor_and_lid).max(axis=0), [13, 10], atol=0.1)
    for colour, place, diameter in ((BLUE, [9, 7], 2), (ORANGE, [2.5, 2], 1), (GREEN, [10.5, 2], 1)):
        centre, width = ball(pixels, colour)
        assert_allclose([*in_box(centre), width / scale], [*place, diameter], atol=0.1)
    # The bond takes the short way, through the periodic faces.
    bond = in_box(where(pixels, BOND))[:, 0]
    halves = bond[bond < 6], bond[bond > 6]
    assert_allclose([[half.min(), half.max()] for half in halves], [[1.5, 2.5], [10.5, 11.5]], atol=0.15)
    # A face halves the obstacle, and its image has the other half.
    solid = in_box(where(pixels, OBSTACLE))[:, 0]
    assert_allclose([(solid < 6).sum(), (solid > 6).sum()], np.pi / 2 * scale**2, rtol=0.1)


def test_the_mouse_fingers_and_keys_turn_move_and_zoom(browser):
    [cell] = notebook(browser, three_spheres())

    def seen():
        pixels = browser.canvas(cell)
        (blue, width), (orange, _), (green, _) = (ball(pixels, colour) for colour in (BLUE, ORANGE, GREEN))
        return blue, width, 2 * (orange - blue) / width, 2 * (green - blue) / width

    home = browser.canvas(cell)
    height = len(home)
    browser.drag((200, 200), (200, 200))
    browser.press("y")
    centre, width, x, z = seen()
    assert_allclose([x, z], [[4, 0], [0, -3]], atol=0.1)

    # The canvas's height is half a turn, and the near side follows the hand.
    browser.drag((200, 200), (200, 200 + height / 4))
    assert_allclose(seen()[3], [0, -3 * np.cos(np.pi / 4)], atol=0.1)
    browser.swipe([(100, 200)], [(100 + height / 4, 200)])
    assert_allclose(seen()[2], [4 * np.cos(np.pi / 4), -2], atol=0.1)
    browser.press(*["ArrowLeft", "ArrowUp"] * 6)
    browser.press("ArrowRight", shift=True)
    assert_allclose(seen()[0], centre + [height / 24, 0], atol=1)

    browser.swipe([(200, 250), (300, 250)], [(175, 250), (325, 250)])
    assert seen()[1] == pytest.approx(1.5 * width, rel=0.03)
    browser.press("-")
    browser.call("Input.dispatchMouseEvent", type="mouseWheel", x=250, y=250, deltaX=0, deltaY=100)
    browser.wait_for("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))", cell)
    assert seen()[1] == pytest.approx(1.5 / 1.25**2 * width, rel=0.03)
    browser.press("Home")
    assert (browser.canvas(cell) == home).all()


def test_near_spheres_hide_far_ones_until_a_slice_or_the_key_takes_them_away(browser):
    [cell] = notebook(browser, three_spheres())

    def shown():
        pixels = browser.canvas(cell)
        return [ball(pixels, colour)[1] > 0 for colour in (BLUE, ORANGE, GREEN)]

    # From above, the small green one is in front of the large blue one.
    browser.evaluate("document.querySelector('[aria-label=\"Look along z\"]').click()", cell)
    assert shown() == [True, True, True]
    choose(browser, cell, slice=0, place=0.7, width=0.2)
    assert shown() == [False, True, False] and texts(browser, "[name=limits]", cell) == ["x from 6 to 8"]
    choose(browser, cell, slice=-1)
    browser.evaluate("document.querySelectorAll('.key input')[1].click()", cell)
    assert shown() == [True, False, True]


def test_a_container_holds_the_particles_and_a_plane_cuts_it(browser):
    tube = {"shape": "cylinder", "axis": "z", "diameter": 10}
    plane = {"shape": "plane", "centre": [5, 5, 5], "normal": [1, 0, 0]}
    frame = carom.Frame(
        [[7, 5, 2], [7, 5, 8]], [10] * 3, diameters=2, boundary="wall", container=tube, obstacles=[plane]
    )
    [cell] = notebook(browser, frame)
    browser.evaluate("document.querySelector('[aria-label=\"Look along z\"]').click()", cell)
    pixels = browser.canvas(cell)
    centre, width = ball(pixels, BLUE)
    wall = (where(pixels, WALL) - centre) * 2 / width + [2, 0]
    assert_allclose(np.linalg.norm(wall, axis=1), 5, atol=0.15)
    column, row = np.round(centre).astype(int)
    solid, open_floor = (pixels[row, column + round(shift * width / 2)] for shift in (-4, 2))
    assert solid.max() < open_floor.min() - 10 and open_floor.min() < 245


def test_frames_play_with_their_own_box_walls_and_sizes_and_brownian_ones_have_no_speed(browser):
    start = carom.Frame(
        [[2, 3], [6, 6]], [10, 10], velocities=[[0.1, 0], [-0.3, 0]], boundary="wall", species=["A", "B"]
    )
    with carom.Simulation(start, output="run.h5md") as sim:
        shaken = {"y_low": {"vibration": {"amplitude": 1, "frequency": 1}}}
        sim.run(name="shake", time=1, wall=shaken, frames={"at": [0.25]})
        sim.run(
            name="grow",
            compress={"packing_fraction": 4 * start.packing_fraction, "by": "diameters", "rate": 1},
        )
        sim.run(name="swim", time=0.01, brownian={"diffusion": 1})
        browser.open(sim.result().report())
    assert texts(browser, ".extent") == ["all 2 particles, all 5 frames"]
    last = browser.canvas()
    grown = ball(last, BLUE)[1]
    assert 10 * grown / np.ptp(where(last, WALL)[:, 1]) == pytest.approx(2, rel=0.03)

    choose(browser, frame=0)
    rest = browser.canvas()
    scale = np.ptp(where(rest, WALL)[:, 1]) / 10
    assert ball(rest, BLUE)[1] / scale == pytest.approx(1, rel=0.03)
    browser.evaluate("document.querySelector('canvas').focus()")
    browser.press(".")
    assert texts(browser, ".live figcaption") == ["Stage shake, at time 0.25"]
    lift = where(rest, WALL)[:, 1].max() - where(browser.canvas(), WALL)[:, 1].max()
    assert lift / scale == pytest.approx(1, abs=0.05)

    choose(browser, frame=0, quantity="speed")
    pixels = browser.canvas()
    assert texts(browser, ".ends span") == ["0.1", "0.3"]
    for end, species in ((LOWEST, BLUE), (HIGHEST, ORANGE)):
        assert_allclose(where(pixels, end).mean(axis=0), ball(rest, species)[0], atol=1)

    browser.press(" ")
    browser.wait_for("document.querySelector('[name=frame]').value >= 2")
    browser.press(" ", ".", ".", ".", ".")
    assert texts(browser, "[name=play], .key") == ["Play", "This frame has no speed."]
    assert len(where(browser.canvas(), NO_VALUE)) == pytest.approx(2 * np.pi * (grown / 2) ** 2, rel=0.1)


def test_clusters_lead_in_the_frames_that_have_them(browser):
    crystal = {"particles": 108, "packing_fraction": 0.7, "start": "fcc"}
    stages = [{"time": 0.01}, {"time": 0.01, "measure": {"crystal": {}}}]
    browser.open(carom.run({"system": crystal, "stage": stages}).report())
    assert {"speed", "q6", "solid", "cluster"} < set(texts(browser, "[name=quantity] option"))
    assert texts(browser, ".key label") == ["fluid", "largest solid cluster", "other solid"]
    assert ball(browser.canvas(), ORANGE)[1] > 200
    choose(browser, frame=0)
    assert texts(browser, ".key label") == ["A"] and ball(browser.canvas(), BLUE)[1] > 200


def test_a_notebook_shows_a_result_simulations_and_a_frame_each_on_its_own(browser, fluid):
    sim = carom.Simulation(fluid, output="run.h5md")
    sim.run(time=0.2, frames={"every": 0.1})
    colloids = sim.copy()
    colloids.run(time=0.01, brownian={"diffusion": 1})
    marked = dataclasses.replace(sim.frame, properties={name: range(108) for name in [*HOSTILE, "speed"]})
    cells = notebook(browser, sim.result(), sim, colloids, marked)
    before = [browser.canvas(cell) for cell in cells]
    assert all(ball(pixels, BLUE)[1] > 150 for pixels in before)
    assert [texts(browser, "[name=quantity] option", cell) for cell in cells] == [
        ["species", "speed"],
        ["species", "speed"],
        ["species"],
        ["species", "speed", *HOSTILE, "speed (property)"],
    ]
    for name in HOSTILE:
        choose(browser, cells[3], quantity=name)
        assert texts(browser, ".ends span", cells[3]) == ["≤ 1", "≥ 106"]
    assert [(browser.canvas(cell) == pixels).all() for cell, pixels in zip(cells, before)] == [True] * 3 + [
        False
    ]
    assert browser.evaluate("[typeof hacked, origin]", cells[3]) == ["undefined", "null"]
    sim.close()


def test_what_cannot_be_drawn_leaves_the_notebook_its_repr(fluid):
    with carom.Simulation(fluid) as sim:
        frame = sim.frame
    assert sim._repr_html_() is None
    for change in ({"positions": np.nan * frame.positions}, {"diameters": 0}, {"box": [1, 0, 1]}):
        assert dataclasses.replace(frame, **change)._repr_html_() is None


@pytest.fixture
def hostile_page():
    # A config's names have no slashes, but a frame's may.
    frame = carom.Frame([[2 * k + 1, 2, 2] for k in range(4)], [8, 8, 8], species=HOSTILE)
    with carom.Simulation(frame, output="<b>&.h5md") as sim:
        sim.run(name="".join(HOSTILE[1:]), time=1)
        return sim.result().report()


def test_names_stay_text_and_no_other_script_runs(browser, hostile_page):
    browser.open(hostile_page)
    browser.canvas()
    assert texts(browser, ".key label") == HOSTILE
    assert texts(browser, ".live figcaption") == [f"Stage {''.join(HOSTILE[1:])}, at time 1"]
    assert browser.evaluate("[typeof hacked, document.images.length, document.scripts.length]") == [
        "undefined",
        0,
        2,
    ]
    assert browser.problems == []

    Path("dot.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>")
    slipped_in = "<script>hacked=1</script><img src=dot.svg></main>"
    hostile_page.write_text(hostile_page.read_text().replace("</main>", slipped_in))
    browser.open(hostile_page)
    assert browser.evaluate("[typeof hacked, document.images[0].naturalWidth]") == ["undefined", 0]
    assert ["Content Security Policy" in problem for problem in browser.problems].count(True) >= 2
    browser.problems.clear()


def test_without_scripts_there_is_the_still_picture(browser, hostile_page):
    count = "['.viewer circle', '.viewer canvas, .viewer button'].map(s => document.querySelectorAll(s).length > 0)"
    browser.open(hostile_page, scripts=False)
    assert browser.evaluate(count) == [True, False] and texts(browser, ".viewer .legend span") == HOSTILE
    browser.open(hostile_page)
    assert browser.evaluate(count) == [False, True]
