"""The libraries that Carom hands its data to, and does not need itself."""

import importlib
from typing import Any


def require(module: str) -> Any:
    """Imports a module, or says which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        library = module.partition(".")[0]
        if (error.name or "").partition(".")[0] == library:
            package = "freud-analysis" if library == "freud" else library
            error.add_note(f"Carom's extra [{library.lower()}] brings it, as does: pip install {package}")
        raise
