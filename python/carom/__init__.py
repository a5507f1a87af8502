"""Exact parallel event-driven dynamics of hard spheres and disks.

`run` and `sweep` take a whole config, and `open` reads what they wrote. A `Simulation` goes one stage at
a time, and lets you read and replace its particles in between.
"""

from carom import _core
from carom._progress import Progress
from carom.commands import gpu_count, open, run, sweep
from carom.errors import CaromWarning, Error, InputError, RunError
from carom.flux_sampling import Rate, forward_flux
from carom.frame import Frame
from carom.pair import Pair
from carom.results import Frames, Result
from carom.simulation import Simulation, run_together
from carom.snapshot import Snapshot
from carom.stage import Stage
from carom.sweeps import Sweep
from carom.table import Table
from carom.tempering import Exchange, replica_exchange
from carom.umbrella_sampling import Profile, umbrella

__version__ = _core.version

__all__ = [
    "CaromWarning",
    "Error",
    "Exchange",
    "Frame",
    "Frames",
    "InputError",
    "Pair",
    "Profile",
    "Progress",
    "Rate",
    "Result",
    "RunError",
    "Simulation",
    "Snapshot",
    "Stage",
    "Sweep",
    "Table",
    "forward_flux",
    "gpu_count",
    "open",
    "replica_exchange",
    "run",
    "run_together",
    "sweep",
    "umbrella",
]
