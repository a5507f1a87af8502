"""Sphinx's settings for the manual's site, which scripts/build-site builds from the checkout's root."""

import re
from pathlib import Path
from typing import Any

project = "Carom"
[release] = re.findall(
    r"project\(carom VERSION (\S+)", (Path(__file__).parents[1] / "CMakeLists.txt").read_text()
)
copyright = "The Carom authors"

root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**"]
exclude_patterns = ["build*", ".git", "**/.ipynb_checkpoints"]

extensions = ["myst_nb"]
# Headings get the anchors that a git host gives them, so one link serves both.
myst_heading_anchors = 4
# Smart quotes would turn --continue into a dash.
smartquotes = False
highlight_language = "none"
# The tests run the notebooks. The site shows the outputs that they store.
nb_execution_mode = "off"

html_theme = "furo"
html_title = f"Carom {release}"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_use_index = False
# A tutorial's source then downloads as a notebook.
html_sourcelink_suffix = ""


def add_menu(_app: Any, page: str, source: list[str]) -> None:
    """Makes the menu from the README's table of pages. Sphinx then warns of any page that the table lacks."""
    if page != root_doc:
        return
    table = source[0].partition("\n## Manual\n")[2]
    for caption, links in re.findall(r"^\| (.+?) \| (\[.+) \|$", table, re.MULTILINE):
        pages = "\n".join(re.findall(r"\]\((.+?)\.(?:md|ipynb)\)", links))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def setup(app: Any) -> None:
    app.connect("source-read", add_menu)
