"""The wheel works away from the checkout, and set-up says what it cannot do."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.support.helpers import ROOT, pixels, save

pytestmark = pytest.mark.slow


def built(target, source):
    """Build a "wheel" or an "sdist" from a folder, and return the file."""
    folder = Path(target).absolute()
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", folder]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    (path,) = folder.iterdir()
    return path


def files_in(folder):
    paths = (path.relative_to(ROOT / folder) for path in (ROOT / folder).rglob("*.*"))
    return {path.as_posix() for path in paths if "__pycache__" not in path.parts}


def test_a_wheel_from_the_sdist_has_every_file_and_works_away_from_the_checkout():
    subprocess.run(["tar", "-xf", built("sdist", ROOT)], check=True)
    wheel = built("wheel", next(Path().glob("knight_render-*")))
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {f"render/{name}" for name in files_in("render")} <= names
    assert {f"render/presets/{name}" for name in files_in("configs")} <= names
    pictures = {f"render/presets/pictures/{Path(name).stem}.webp" for name in files_in("configs")}
    assert pictures <= names
    licences = {name.partition(".dist-info/licenses/")[2] for name in names}
    font_licences = (path.relative_to(ROOT) for path in ROOT.glob("render/**/LICENSE*"))
    assert {"LICENSE", *map(str, font_licences)} <= licences

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    install = "-m pip --python env/bin/python install -q --no-deps --no-index --no-compile"
    subprocess.run([sys.executable, *install.split(), wheel], check=True)
    # Dependencies are borrowed. Their folder's .pth file, which leads to the checkout, is not read.
    (packages,) = Path("env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = subprocess.check_output(
        ["env/bin/python", "-c", "import render; print(render.__file__)"], text=True
    )
    assert Path(where.strip()).is_relative_to(packages.absolute())
    fonts = ("DejaVu Sans", "Source Sans 3", "Source Serif 4")
    texts = [{"mark": "text", "text": "a *b*", "markup": True, "font": font} for font in fonts]
    layers = [{"mark": "image", "file": "carved-knight"}, *texts]
    scene = save({"simulation": {"limit": 5}, "layers": layers, "outputs": ["html"]})
    command = ["env/bin/render", "wavy", scene, "--size", "100"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert pixels("output/wavy.gif").shape == (100, 100, 3)
    assert "function listenForGestures" in Path("output/scene.html").read_text(encoding="utf-8")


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
