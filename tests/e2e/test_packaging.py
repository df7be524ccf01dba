"""The wheel works away from the checkout, and set-up says what it cannot do."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from render.export.web import STATIC
from tests.support.helpers import ROOT, pixels, save

pytestmark = pytest.mark.slow


def test_the_wheel_carries_the_presets_the_font_and_the_studio():
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        "wheel",
        "-d",
        Path("dist").absolute(),
    ]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = Path("dist").glob("knight_render-*.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {
        "render/fonts/LICENSE",
        "render/studio/edit/looks.yaml",
        *(f"render/presets/pictures/{p.stem}.webp" for p in (ROOT / "configs").iterdir()),
        *(f"render/studio/page/{p.name}" for p in (ROOT / "render/studio/page").iterdir()),
        *(f"render/export/web/static/{p.name}" for p in STATIC.iterdir()),
    } <= names
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    install = [
        "-m",
        "pip",
        "--python",
        "env/bin/python",
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        wheel,
    ]
    subprocess.run([sys.executable, *install], check=True)
    # Dependencies are borrowed. Their folder's .pth file, which leads to the checkout, is not read.
    (packages,) = Path("env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = subprocess.check_output(
        ["env/bin/python", "-c", "import render; print(render.__file__)"], text=True
    )
    assert Path(where.strip()).is_relative_to(packages.absolute())
    done = subprocess.run(
        ["env/bin/render", "wavy", "spiral-7", "--size", "200"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert pixels("output/wavy.gif").shape == pixels("output/spiral-7.png").shape == (200, 200, 3)


def test_setup_prints_the_commands_where_it_cannot_install():
    shutil.copytree(ROOT / "scripts", "bare/scripts")
    shutil.copy(ROOT / "pyproject.toml", "bare")
    save("", "bare/render/version.py")
    Path("bin").mkdir()
    for tool in ("bash", "cat", "cksum", "dirname", "id", "xargs", "echo"):
        Path("bin", tool).symlink_to(shutil.which(tool))
    environment = {**os.environ, "PATH": str(Path("bin").absolute())}
    done = subprocess.run(
        ["bare/scripts/render", "wavy"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert (
        "sudo apt-get install python3 python3-venv python3-dev gcc pkg-config libcairo2-dev"
        in done.stderr
    )
    assert "dnf install" in done.stderr
    assert "brew install" in done.stderr
