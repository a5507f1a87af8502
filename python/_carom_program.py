"""Starts the `carom` program that the package carries. It is outside the package so as not to load NumPy."""

import importlib.util
import os
import signal
import sys


def find() -> tuple[str, dict[str, str]]:
    """The program, and an environment in which it finds the gnuplot that a wheel has beside it."""
    spec = importlib.util.find_spec("carom")
    # An editable install has two folders.
    for package in (spec and spec.submodule_search_locations) or []:
        folder = os.path.join(package, "bin")
        if os.path.isdir(folder):
            path = os.pathsep.join([folder, *os.get_exec_path()])
            return os.path.join(folder, "carom"), {**os.environ, "PATH": path}
    raise FileNotFoundError("the package carom lacks its program: install it again")


def main() -> None:
    program, environment = find()
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(program, [program, *sys.argv[1:]], environment)
