import os
import subprocess
import sys

import carom
import pytest


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore:.*too short:carom.CaromWarning")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def gpu():
    if carom.gpu_count() == 0:
        (pytest.fail if os.environ.get("CAROM_REQUIRE_GPU") == "1" else pytest.skip)("no GPU works")
    return "cuda"


@pytest.fixture
def fluid():
    return {"seed": 5, "system": {"particles": 108, "packing_fraction": 0.3, "start": "fcc"}}


@pytest.fixture(params=[2, 3], ids=["disks", "spheres"])
def mixture(request):
    """Uneven in every way: sizes, masses, sides and boundaries. The names are not in the alphabet's order."""
    axes = request.param
    return {
        "system": {"box": [9, 7, 5][:axes], "boundary": ["periodic", "wall", "periodic"][:axes]},
        "species": [
            {"name": "small é", "count": 14, "diameter": 0.7, "mass": 0.4},
            {"name": "big", "count": 6, "diameter": 1.2, "mass": 3},
        ],
    }


@pytest.fixture
def python():
    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=120)

    return run
