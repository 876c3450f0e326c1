import hashlib
import json
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group


@pytest.fixture(scope="session")
def golden_directory():
    return Path(__file__).with_name("release-0.1.0")


@pytest.fixture
def load_golden(golden_directory):
    return lambda name: json.loads((golden_directory / name).read_bytes())


@pytest.fixture
def stored_values(load_golden):
    return load_golden("stored_values.json")


@pytest.fixture
def workspace(golden_directory, home_directory, tmp_path, monkeypatch):
    """Extract the files of release 0.1.0 into the working directory, with their CAT_TOOL_HOME."""
    root = tmp_path.resolve()
    job_digest = hashlib.sha256(str(root / "job.catproj").encode()).hexdigest()[:32]
    with tarfile.open(golden_directory / "files.tar.xz") as archive:
        for member in archive:
            path = root / member.name.replace("@JOB_DIGEST@", job_digest)
            data = archive.extractfile(member).read()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.replace(b"@ROOT@", root.as_posix().encode()))
    monkeypatch.chdir(root)
    monkeypatch.setenv("CAT_TOOL_HOME", str(root / "home"))
    for name in "CAT_TOOL_USER", "CAT_TOOL_ROLE":
        monkeypatch.delenv(name, raising=False)
    return root


@pytest.fixture
def run_command(workspace):
    """Return a function that runs a command line and returns its output, parsed if it is JSON."""

    def run_command_line(command_line):
        arguments = command_line.split()
        result = CliRunner().invoke(root_group, arguments, catch_exceptions=False)
        has_issues = arguments[0] == "check" and result.stdout
        assert result.exit_code == 0 or has_issues, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run_command_line
