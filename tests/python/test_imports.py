"""The package's modules stand in layers."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import carom


def imported_by(path):
    """Wherever the import stands: also in a function, or for type checkers alone."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = ".".join(filter(None, ["carom" if node.level else None, node.module]))
            yield from (f"carom.{alias.name}" if module == "carom" else module for alias in node.names)


def test_no_modules_import_each_other_in_a_circle():
    paths = Path(carom.__file__).parent.glob("*.py")
    imports = {f"carom.{path.stem}": set(imported_by(path)) for path in paths}
    assert "carom.frame" in imports["carom.results"]
    # It raises a CycleError that names the circle.
    TopologicalSorter(imports).prepare()
