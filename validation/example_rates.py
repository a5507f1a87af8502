#!/usr/bin/env python3
"""Runs each example for a few seconds, and prints its rate in Markdown."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from program import ROOT, Program, RunFailed, add_options, table_head, table_row


def hurried(config: Path) -> list[str]:
    """Overrides that cut short the stages before the last, unless they compress."""
    stages = re.split(r"^\[\[stage\]\]", config.read_text(), flags=re.MULTILINE)[1:-1]
    return [
        f"stage.{index}.collisions_per_particle=300"
        for index, text in enumerate(stages)
        if not re.search("^(compress|collisions)", text, flags=re.MULTILINE)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", type=Path, help="default: all that are not sweeps")
    add_options(parser)
    parser.add_argument("--seconds", type=float, default=3, help="for each example, after its set-up")
    options = parser.parse_args()
    examples = sorted((ROOT / "configs").glob("*.toml"))
    status = 0
    print(table_head("Example", "N", "Stage", "Collisions a second"), flush=True)
    for config in options.configs or [one for one in examples if "[sweep]" not in one.read_text()]:
        with tempfile.TemporaryDirectory(prefix="carom-rates-") as folder:
            try:
                summary = Program(options, Path(folder)).run(config, options.seconds, *hurried(config))
            except (RunFailed, OSError) as error:
                print(f"{config} failed: {error}", file=sys.stderr)
                status = 1
                continue
        stage = summary["stages"][-1]
        rate = f"{stage['collisions_per_second']:.1e}".replace("e+0", "e")
        print(table_row(f"`{config.name}`", f"{summary['particles']:,}", stage["name"], rate), flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
