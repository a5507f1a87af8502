import ast
import re
from pathlib import Path

import carom
import pytest

ROOT = Path(__file__).parents[2]


def examples(page):
    return re.findall(
        r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", (ROOT / page).read_text(), re.S | re.M
    )


@pytest.mark.filterwarnings("ignore::carom.CaromWarning")
def test_the_examples_print_what_the_manual_says(capsys):
    for extra in ("ase", "freud", "gsd", "MDAnalysis", "pandas"):
        pytest.importorskip(extra)
    blocks = [block for block in examples("docs/python.md") if "cupy" not in block[0]]
    assert len(blocks) >= 5
    names = {}
    for code, printed in blocks:
        exec(code, names)
        assert capsys.readouterr().out == printed


def test_the_citation_has_this_version():
    assert f"\nversion: {carom.__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_the_gpu_example(gpu, capsys):
    pytest.importorskip("cupy")
    [(code, printed)] = [block for block in examples("docs/python.md") if "cupy" in block[0]]
    exec(code, {"carom": carom})
    assert capsys.readouterr().out == printed


def test_the_stub_lists_what_the_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def declared(node):
        return public(
            item.target.id if isinstance(item, ast.AnnAssign) else getattr(item, "name", "_")
            for item in node.body
        )

    stub = ast.parse((ROOT / "python/carom/_core.pyi").read_text())
    assert declared(stub) == public(dir(carom._core))
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            assert declared(node) == public(dir(getattr(carom._core, node.name)))


def test_all_that_is_public_has_a_docstring():
    for name in carom.__all__:
        thing = getattr(carom, name)
        assert thing.__doc__, name
        classes = [each for each in getattr(thing, "__mro__", ()) if each.__module__.startswith("carom")]
        for key, member in (item for each in classes for item in vars(each).items()):
            assert key.startswith("_") or not hasattr(member, "__get__") or member.__doc__, f"{name}.{key}"
