#!/usr/bin/env python3
"""Reproduces the published values in this folder, and prints them beside ours in Markdown."""

import argparse
import math
import sys
import tempfile
import time
from pathlib import Path

import baths
import grains
import driven
import interacting
import studies
from program import ROOT, Program, RunFailed, add_options, read_csv, table_head, table_row
from studies import WALL_BULK_DENSITY, Bench, Result

STUDIES = studies.STUDIES | interacting.STUDIES | driven.STUDIES | baths.STUDIES | grains.STUDIES
COMPARISON = ("Carom", "Published", "Deviation")


def with_error(mean: float, error: float | None) -> str:
    """5.72686(15): the error's two leading digits, in units of the last place."""
    if not error:
        return f"{mean:.7g} (no error bar)"
    places = max(0, 1 - math.floor(math.log10(error)))
    return f"{mean:.{places}f}({round(error * 10**places)})"


def deviation(result: Result, value: float, error: float) -> float | None:
    if result.error is None:
        return None
    return (result.mean - value) / math.hypot(result.error, error)


def compared(result: Result, value: str, error: str) -> tuple[str, str, str]:
    ours = with_error(result.mean, result.error)
    if error.endswith("%"):
        return ours, f"{value} ± {error}", f"{result.mean / float(value) - 1:+.1%}"
    sigmas = deviation(result, float(value), float(error or 0))
    shown = "" if sigmas is None else f"{sigmas:+.1f} σ"
    return ours, with_error(float(value), float(error)) if error else value, shown


class Tables:
    def __init__(self) -> None:
        self.published = read_csv(ROOT / "validation/published.csv")
        self.profile = {
            row["distance_from_wall"]: (float(row["number_density"]), float(row["ci95"]) / 1.96)
            for row in read_csv(ROOT / "validation/wall_profile.csv")
        }
        self.sources = list(dict.fromkeys(row["source"] for row in self.published))
        self.rows: list[str] = []
        self.wall_rows: list[str] = []
        self.wall_deviations: list[float] = []
        self.notes: list[str] = []

    def add(self, result: Result) -> list[str]:
        """Returns the rows that the result adds."""
        if result.key[0] == "wall":
            rows = self._wall(result)
            self.wall_rows += rows
            return rows
        rows = []
        for row in self.published:
            if (row["system"], row["state"], row["N"], row["quantity"]) == result.key:
                what = (row["system"], row["state"], f"{result.particles:,}", row["quantity"])
                source = f"{self.sources.index(row['source']) + 1}"
                rows.append(table_row(*what, *compared(result, row["value"], row["error"]), source))
        self.rows += rows
        return rows

    def _wall(self, result: Result) -> list[str]:
        distance = result.key[1]
        if distance == "bulk":
            return [table_row("bulk", with_error(result.mean, result.error), str(WALL_BULK_DENSITY), "")]
        value, error = self.profile[distance]
        if (sigmas := deviation(result, value, error)) is not None:
            self.wall_deviations.append(sigmas)
        if list(self.profile).index(distance) % 12 != 0:
            return []
        return [table_row(distance, *compared(result, str(value), str(error)))]

    def markdown(self) -> str:
        lines = [table_head("System", "State", "N", "Quantity", *COMPARISON, "Source"), *self.rows, ""]
        lines += [f"{number}. {source}" for number, source in enumerate(self.sources, 1)]
        if self.wall_rows:
            lines += ["", table_head("Distance from the wall", *COMPARISON), *self.wall_rows]
        if all_bins := self.wall_deviations:
            rms = math.hypot(*all_bins) / math.sqrt(len(all_bins))
            lines += [
                "",
                f"Over all {len(all_bins)} bins the root-mean-square deviation is {rms:.2f} σ, "
                f"and the largest is {max(map(abs, all_bins)):.1f} σ.",
            ]
        return "\n".join([*lines, "", *self.notes, ""])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"names or their beginnings: {', '.join(STUDIES)}")
    add_options(parser)
    parser.add_argument("--effort", type=float, default=1, help="a factor on the number of collisions")
    parser.add_argument("--size", type=float, default=1, help="a factor on large systems and replicas")
    parser.add_argument(
        "--patience",
        type=float,
        default=1e4,
        help="stop a simulation after this many times its duration on an H100, and use what it has",
    )
    parser.add_argument("--output", type=Path, help="a file that gets the tables after every result")
    options = parser.parse_args()
    for prefix in options.studies:
        if not any(name.startswith(prefix) for name in STUDIES):
            parser.error(f"no study's name begins with {prefix}")
    if min(options.effort, options.size, options.patience) <= 0:
        parser.error("--effort, --size and --patience must be positive")
    return options


def main() -> int:
    options = parse_options()
    tables = Tables()

    def save() -> None:
        if options.output:
            options.output.write_text(tables.markdown(), encoding="utf-8")

    save()
    for name, study in STUDIES.items():
        if not name.startswith(tuple(options.studies or [""])):
            continue
        started = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="carom-validation-") as folder:
            bench = Bench(Program(options, Path(folder)), options.effort, options.size, options.patience)
            try:
                for result in study(bench):
                    for row in tables.add(result):
                        print(row, file=sys.stderr)
                    save()
            except (RunFailed, OSError) as error:
                tables.notes.append(f"{name} failed: {error}")
                print(tables.notes[-1], file=sys.stderr)
                save()
        print(f"{name} took {time.monotonic() - started:.1f} s", file=sys.stderr)
    print(tables.markdown(), end="")
    return 1 if tables.notes else 0


if __name__ == "__main__":
    sys.exit(main())
