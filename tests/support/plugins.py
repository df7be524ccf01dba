"""The manual's first plugin, and a way to install a plugin for one test."""

import re
import tomllib
from pathlib import Path

from tests.support.helpers import ROOT, save

_MANUAL = (ROOT / "docs/python.md").read_text(encoding="utf-8")
STARS = re.search(r"(?s)```python\n(# stars.py\n.*?)```", _MANUAL)[1]
RINGS = ROOT / "examples/render-rings"


def install(folder, name, modules, entry_points):
    """Put a package in a folder as pip would. `modules` has the source of each, by its file."""
    for file, source in modules.items():
        save(source, Path(folder, file))
    info = Path(folder, f"{name.replace('-', '_')}-1.0.dist-info")
    save(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n", info / "METADATA")
    lines = [f"{key} = {module}\n" for key, module in entry_points.items()]
    save("[render.plugins]\n" + "".join(lines), info / "entry_points.txt")
    return str(Path(folder).absolute())


def install_rings(folder):
    """Install the example package, as its pyproject.toml describes it."""
    project = tomllib.loads((RINGS / "pyproject.toml").read_text())["project"]
    modules = {"render_rings.py": (RINGS / "render_rings.py").read_text()}
    return install(folder, project["name"], modules, project["entry-points"]["render.plugins"])
