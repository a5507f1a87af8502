"""scripts/check-kernels, on instructions that CUDA 13.0 made of Carom's source."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check-kernels"


def check(*code):
    lines = ["Function : act"]
    for index, (text, cycles) in enumerate(code):
        lines += [f"  /*{16 * index:04x}*/  {text} ;  /* 0x0 */", f"  /* 0x{cycles << 41:016x} */"]
    return subprocess.run([sys.executable, SCRIPT], input="\n".join(lines), capture_output=True, text=True)


def claim(cycles, predicate="@P0 "):
    return check(
        ("CS2R R52, SRZ", cycles),
        (f"{predicate}IMAD.WIDE.U32 R52, R18, 0x20000000, RZ", 1),
        ("LOP3.LUT R18, R61, 0xffff, RZ, 0xc0, !PT", 2),
        ("LOP3.LUT R35, R52, 0x1fffffff, R35, 0xf8, !PT", 4),
    )


def test_an_early_read_is_named():
    found = claim(2)
    assert found.returncode == 1
    assert "act at 0x0030" in found.stdout


def test_two_more_cycles_or_a_sure_write_are_enough():
    assert claim(4).returncode == 0
    assert claim(2, predicate="").returncode == 0


def test_no_code_is_no_pass():
    assert "no machine code" in check().stderr
