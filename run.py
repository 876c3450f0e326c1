"""Install the dependencies into `.venv-run` beside this file, and run a command.

python3 run.py demo          open the sample project; any other cat-tool command works too
python3 run.py test [ARGS]   run the tests on all cores; the arguments go to pytest
python3 run.py lint          check style, types and the direction of imports
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV_DIRECTORY = ROOT / ".venv-run"
SCRIPTS_DIRECTORY_NAME = "Scripts" if os.name == "nt" else "bin"
SCRIPTS_DIRECTORY = VENV_DIRECTORY / SCRIPTS_DIRECTORY_NAME
PYTHON = str(SCRIPTS_DIRECTORY / "python")
PINNED_VERSION = (ROOT / ".python-version").read_text("ascii").strip()

# The system libraries that Qt's Linux wheels require, with their Debian packages.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
}
LINTERS = (
    ("ruff", "check", "."),
    ("ruff", "format", "--check", "."),
    ("mypy",),
    ("lint-imports",),
)


def main(arguments: list[str]) -> int:
    if sys.platform == "linux":
        install_system_packages()
    task = arguments[0] if arguments else ""
    install_packages(".[dev]" if task in ("test", "lint") else ".")
    if task == "test":
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=ROOT)
    if task == "lint":
        commands = ([str(SCRIPTS_DIRECTORY / program), *options] for program, *options in LINTERS)
        return int(any([subprocess.call(command, cwd=ROOT) for command in commands]))  # noqa: C419
    return subprocess.call([str(SCRIPTS_DIRECTORY / "cat-tool"), *arguments])


def install_system_packages() -> None:
    libraries = [library for library in QT_LIBRARIES if not can_load_library(library)]
    packages = [QT_LIBRARIES[library] for library in libraries]
    if not packages:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"Install the packages that provide {' '.join(libraries)}")
    install_command = [
        "apt-get",
        "install",
        "-y",
        "--no-install-recommends",
        "fonts-dejavu-core",
        *packages,
    ]
    if os.geteuid() != 0:
        sys.exit(f"Run this first: sudo apt-get update && sudo {' '.join(install_command)}")
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run(["apt-get", "update"], check=True)
    subprocess.run(install_command, check=True, env=environment)


def can_load_library(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_packages(requirement: str) -> None:
    """Install `requirement` into the virtual environment, creating the environment if necessary.

    Do nothing if it is installed and pins.txt, pyproject.toml and the checkout path are unchanged.
    """
    constraints_path = Path("requirements", "pins.txt")
    requirements = (ROOT / constraints_path).read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    created_stamp = get_stamp_path("made", os.fsencode(ROOT) + PINNED_VERSION.encode())
    installed_stamp = get_stamp_path("installed", requirement.encode() + requirements)
    if not (created_stamp.exists() and shutil.which(PYTHON)):
        create_environment()
        created_stamp.touch()
    if not installed_stamp.exists():
        print("Installing cat-tool's packages; this happens once.", file=sys.stderr)
        pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
        command = [*pip, "--constraint", str(constraints_path), "--editable", requirement]
        subprocess.run(command, check=True, cwd=ROOT, stdout=sys.stderr)
        installed_stamp.touch()


def create_environment() -> None:
    """Create `VENV_DIRECTORY` with Python `PINNED_VERSION`, regardless of the running version."""
    for command in [sys.executable], [f"python{PINNED_VERSION}"], ["py", f"-{PINNED_VERSION}"]:
        if is_pinned_python(command):
            subprocess.run([*command, "-m", "venv", "--clear", str(VENV_DIRECTORY)], check=True)
            return
    try:
        with tempfile.TemporaryDirectory() as temporary_directory:
            uv = shutil.which("uv") or install_uv(Path(temporary_directory))
            options = ["--clear", "--seed", "--no-project", "--python", PINNED_VERSION]
            subprocess.run([uv, "venv", *options, str(VENV_DIRECTORY)], check=True)
    except subprocess.CalledProcessError:
        sys.exit(
            f"cat-tool requires Python {PINNED_VERSION}, which could not be downloaded. "
            f"Install it from python.org, or run: uv python install {PINNED_VERSION}"
        )


def is_pinned_python(command: list[str]) -> bool:
    """Return whether `command` runs Python `PINNED_VERSION` with ensurepip, which Debian omits."""
    probe = "import ensurepip, sys; print(*sys.version_info[:2], sep='.')"
    try:
        result = subprocess.run([*command, "-c", probe], capture_output=True, text=True)
    except OSError:
        return False
    return result.stdout.strip() == PINNED_VERSION


def install_uv(directory: Path) -> str:
    """Install uv into `directory`, and return the path of its executable."""
    subprocess.run([sys.executable, "-m", "venv", str(directory)], check=True)
    scripts_directory = directory / SCRIPTS_DIRECTORY_NAME
    pip = [str(scripts_directory / "python"), "-m", "pip", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--quiet", "uv"], check=True)
    return str(scripts_directory / "uv")


def get_stamp_path(step: str, inputs: bytes) -> Path:
    return VENV_DIRECTORY / f"{step}-{hashlib.sha256(inputs).hexdigest()[:16]}"


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed at: {' '.join(map(str, error.cmd))}")
    except OSError as error:
        sys.exit(f"Setting up failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
