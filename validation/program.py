"""Runs the carom program, and reads what it writes."""

import argparse
import csv
import json
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
STOPPED_EARLY = 3


class RunFailed(Exception):
    pass


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def table_row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def table_head(*names: str) -> str:
    return table_row(*names) + "\n" + table_row(*["---"] * len(names))


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--program", type=Path, default=ROOT / "build/carom")
    parser.add_argument("--device", default="cuda", help="as for carom (default: cuda)")
    parser.add_argument("--threads", help="as for carom")


@dataclass
class Program:
    options: argparse.Namespace
    folder: Path

    def _command(self, verb: str, config: Path, output: Path) -> list[str]:
        words = [self.options.program.resolve(), verb, config, "--output", output]
        words += ["--force", "--json", "--device", self.options.device]
        if self.options.threads:
            words += ["--threads", self.options.threads]
        return [str(word) for word in words]

    def _finish(self, command: list[str], output: Path, seconds: float) -> str:
        """Runs a command, and stops it this long after its output appears."""
        out, log = self.folder / "out.txt", self.folder / "log.txt"
        with (
            out.open("w") as stdout,
            log.open("w") as stderr,
            subprocess.Popen(command, stdout=stdout, stderr=stderr) as process,
        ):
            while process.poll() is None and not output.exists():
                time.sleep(0.01)
            try:
                process.wait(seconds)
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGINT)
        if process.returncode not in (0, STOPPED_EARLY):
            raise RunFailed(f"exit {process.returncode}: {log.read_text()[-500:]}")
        return out.read_text()

    def run(self, config: Path, seconds: float, *overrides: str) -> dict[str, Any]:
        """The summary of a run, as far as it gets in that time."""
        output = self.result_of(config)
        command = self._command("run", config, output)
        command += [word for one in overrides for word in ("--set", one)]
        summary: dict[str, Any] = json.loads(self._finish(command, output, seconds))
        return summary

    def sweep(self, config: Path, seconds: float) -> list[dict[str, str]]:
        """A row for each stage of each member that finishes in that time."""
        output = self.folder / config.stem
        self._finish(self._command("sweep", config, output), output, seconds)
        return read_csv(output / "results.csv")

    def result_of(self, config: Path) -> Path:
        return self.folder / f"{config.stem}.h5md"

    def export(self, config: Path, *options: str) -> list[dict[str, str]]:
        """The last frame of a config's result, or what the options choose."""
        table = self.folder / "export.csv"
        command = [self.options.program.resolve(), "export", self.result_of(config)]
        command += [table, "--force", *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RunFailed(done.stderr)
        return read_csv(table)

    def discard(self, config: Path) -> None:
        """Removes a result and its checkpoints, which can be large."""
        for file in self.folder.glob(self.result_of(config).name + "*"):
            file.unlink()
