"""Each tutorial runs at a small size in Jupyter's kernel, and still shows the physics that its text tells of."""

import json
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

TUTORIALS = Path(__file__).parents[2] / "docs/tutorials"


def figures(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum("image/png" in output.get("data", {}) for output in outputs)


def run(name, expression, **sizes):
    """Runs a tutorial with these sizes in place of its own, and gives the expression's value at its end."""
    notebook = nbformat.read(TUTORIALS / f"{name}.ipynb", as_version=4)
    stored_figures = figures(notebook)
    [parameters] = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    assert {line.split()[0] for line in parameters.source.splitlines()} == set(sizes)
    parameters.source = "\n".join(f"{key} = {value}" for key, value in sizes.items())
    notebook.cells.append(nbformat.v4.new_code_cell(f"import json; print(json.dumps({expression}))"))

    client = NotebookClient(notebook, timeout=600)
    client.km = client.create_kernel_manager()
    client.km.transport = "ipc"  # so that the kernel opens no port
    client.execute(cleanup_kc=True)
    assert figures(notebook) == stored_figures > 0
    return json.loads("".join(output.text for output in notebook.cells[-1].outputs))


def test_the_equation_of_state():
    fluid, crystal = run(
        "equation-of-state",
        "[list(fluid.Z / theory), dict(zip(crystal.phi, crystal.Z / free_volume(crystal.phi)))]",
        particles=108,
        collisions_per_particle=600,
        replicas=2,
    )
    # The densest fluids of so few spheres may take longer than this to melt.
    assert fluid[:5] == pytest.approx([1] * 5, rel=0.02)
    assert [crystal[phi] for phi in ("0.55", "0.58", "0.61")] == pytest.approx([1] * 3, rel=0.03)


def test_the_colloidal_glass():
    first, later = run(
        "colloidal-glass",
        """[[np.interp(lag, curve["lag"], curve["msd"] / (6 * diffusion * curve["lag"]))
             for curve in curves.values()] for lag in (0, 0.5)]""",
        particles=100,
        settling_time=20,
        duration=1,
    )
    # The share of free diffusion: nearly all at first, and then less the denser the sample is.
    assert first == pytest.approx([1] * 4, abs=0.2)
    assert (np.diff(later) < 0).all()
    assert later[-1] < 0.2 * later[0]


def test_the_vibrated_bed():
    summaries, densities = run(
        "vibrated-bed",
        """list(zip(*[(stage.summary, list(stage.table("density_profile")["density"]))
                      for stage, _ in beds.values()]))""",
        width=12,
        duration=600,
    )
    for summary in summaries:
        assert summary["wall_pressure"]["y_low"]["mean"] == pytest.approx(8, rel=0.01)
        assert summary["energy_put_in"] == pytest.approx(summary["energy_dissipated"], rel=0.02)
    assert (np.diff([summary["temperature"]["mean"] for summary in summaries]) > 0).all()
    assert np.argmax(densities[-1]) > 4, "the densest layer floats"


def test_the_stored_notebooks_are_small():
    notebooks = sorted(TUTORIALS.glob("*.ipynb"))
    assert len(notebooks) == 3, "a new tutorial needs a test here"
    assert max(path.stat().st_size for path in notebooks) < 200_000
