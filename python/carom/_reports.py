"""The HTML page of a result or a sweep, as the program makes it, and how a notebook shows a page."""

import html
import subprocess
import tempfile
from pathlib import Path

import _carom_program
from carom._arguments import PathLike, to_path
from carom.errors import InputError, RunError


def for_notebook(page: str, title: str, height: int) -> str:
    """The page in an iframe, whose styles and script can reach neither the notebook nor another such page."""
    style = f"width: 100%; height: {height}px; border: 0; resize: vertical"
    return f'<iframe sandbox="allow-scripts" title="{title}" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


class Reported:
    """What has a report, and shows it in Jupyter."""

    path: Path

    def report(self, output: PathLike | None = None, *, force: bool = False) -> Path:
        """Writes the page of `carom report`, by default beside a result or inside a sweep's folder.

        Only with `force` does it replace a file that is not an earlier report. Returns the page's path.
        """
        default = self.path / "report.html" if self.path.is_dir() else self.path.with_suffix(".html")
        page = default if output is None else to_path(output, "output").absolute()
        program, environment = _carom_program.find()
        command = [program, "report", str(self.path), "--output", str(page)] + (["--force"] if force else [])
        done = subprocess.run(command, env=environment, capture_output=True, errors="replace", check=False)
        if done.returncode != 0:
            message = done.stderr.split("error: ", 1)[-1].strip()
            raise InputError(message) if done.returncode == 2 else RunError(message)
        return page

    def _repr_html_(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            page = self.report(Path(folder, "report.html")).read_text(encoding="utf-8", errors="replace")
        return for_notebook(page, "Carom report", 900)
