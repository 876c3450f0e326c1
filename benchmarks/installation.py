"""Install the last commit with pip and run the main workflow. Requires Linux and a package index.

python -m benchmarks.installation [DIRECTORY in which to keep the installations]
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

from benchmarks.harness import report_result
from cat_tool.services.projects.demo import SAMPLE_DIRECTORY
from translations_db.project.store import ProjectFile

CHECKOUT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
PYTHON_VERSIONS = ("3.14",)
PLATFORMS = {
    "Windows": ["win_amd64"],
    "macOS on ARM": ["macosx_14_0_arm64"],
    # pip does not infer older manylinux tags from a newer one.
    "Linux": ["manylinux2014_x86_64", *(f"manylinux_2_{n}_x86_64" for n in range(17, 36))],
}
# Root ignores read-only permissions unless it drops this capability.
UNPRIVILEGED_PREFIX = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
TIMEOUT_SECONDS = 600
PAGE = "<p>Open the <b>lid</b>.</p><p>Close the lid.</p>"
WORKFLOW_COMMANDS = f"""
memory new cliente --from en --to es
memory add cliente {shlex.quote(str(SAMPLE_DIRECTORY / "memory.tsv"))}
train cliente --no-tune
new guía.catproj --memory cliente guía.html
draft guía.catproj
confirm guía.catproj 1 "Abra la <1>tapa</1>, señor."
export guía.catproj traducción --unfinished
report guía.catproj --out informe.pdf
launcher
"""


def check_wheels(wheel, download_directory):
    for name, tags in PLATFORMS.items():
        for python in PYTHON_VERSIONS:
            options = [f"--python-version={python}", *(f"--platform={tag}" for tag in tags)]
            command = ["download", "--only-binary=:all:", f"--dest={download_directory}", *options]
            subprocess.run([*PIP, *command, f"{wheel}[neural]"], check=True)
        report_result(
            f"dependencies without a wheel: {name}",
            0,
            f"0 for Python {' and '.join(PYTHON_VERSIONS)}",
        )


def create_read_only_installation(requirement, directory):
    """Install `requirement` under `directory`; return the command and a minimal environment."""
    bin_directory, home = directory / "installed é" / "bin", directory / "Zoë Ñ home"
    venv.create(bin_directory.parent, symlinks=True)
    subprocess.run(
        [*PIP, f"--python={bin_directory / 'python'}", "install", requirement], check=True
    )
    subprocess.run(["chmod", "-R", "a-w", bin_directory.parent], check=True)
    probe = subprocess.run(
        [*UNPRIVILEGED_PREFIX, "touch", bin_directory / "probe"], capture_output=True
    )
    assert probe.returncode, "the installation is not read-only"
    home.mkdir()
    display_variables = {
        name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ
    }
    environment = {"HOME": str(home), "LANG": "C", "PATH": os.defpath}
    return [*UNPRIVILEGED_PREFIX, bin_directory / "cat-tool"], environment | (
        display_variables or {"QT_QPA_PLATFORM": "offscreen"}
    )


def run_demo(command, environment):
    """Run `command demo` in `environment` with an empty kernel cache; return the seconds until
    the sample project has drafts.
    """
    home, started = Path(environment["HOME"]), time.monotonic()
    with subprocess.Popen([*command, "demo"], cwd=home, env=environment) as window:
        try:
            while not any(map(has_phrase_drafts, home.rglob("Sample.catproj"))):
                assert window.poll() is None, "the demo exited"
                assert time.monotonic() - started < TIMEOUT_SECONDS, "timed out waiting for drafts"
                time.sleep(0.5)
        finally:
            window.kill()
    return time.monotonic() - started


def has_phrase_drafts(path):
    with ProjectFile(path) as project:
        return "phrase" in project.list_origins()


def run_workflow(command, environment):
    home = Path(environment["HOME"])
    (home / "guía.html").write_text(PAGE, "utf-8")
    for line in WORKFLOW_COMMANDS.strip().splitlines():
        subprocess.run([*command, *shlex.split(line)], cwd=home, env=environment, check=True)
    translated = (home / "traducción" / "guía.html").read_text("utf-8-sig")
    assert translated.startswith("<p>Abra la <b>tapa</b>, señor.</p><p>Cierre la"), translated
    assert list(home.rglob("cat-tool.desktop")), "cat-tool.desktop was not created"


def main(output_directory=None):
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory, url = (
            Path(output_directory or temporary_directory).absolute(),
            f"git+{CHECKOUT.as_uri()}",
        )
        subprocess.run([*PIP, "wheel", "--no-deps", f"--wheel-dir={directory}", url], check=True)
        [wheel] = directory.glob("*.whl")
        for name, requirement in ("git URL", url), ("wheel", wheel):
            installed = create_read_only_installation(requirement, directory / name)
            report_result(
                f"{name}: first drafts of the demo", "30 s", f"{run_demo(*installed):.0f} s"
            )
            run_workflow(*installed)
            report_result(f"{name}: main workflow", "passes", "passes")
        check_wheels(wheel, Path(temporary_directory, "downloads"))


if __name__ == "__main__":
    main(*sys.argv[1:])
