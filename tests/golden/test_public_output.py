"""Commands and the protocol keep the keys and values of release 0.1.0, and may add keys."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from cat_engine.drafts import Pair
from cat_engine.engine import Engine
from cat_engine.training import build
from cat_tool.drafting.client import DraftClient

COMMANDS = json.loads((Path(__file__).parent / "release-0.1.0/commands.json").read_bytes())
# Prose, library versions and model ids may change; only their presence and type are compared.
VOLATILE_KEYS = {"answers", "conventions", "signature", "version", "error"}


def find_differences(expected, actual, path="$", is_volatile=False):
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            if key not in actual:
                yield f"{path}.{key} is missing"
            else:
                is_value_volatile = is_volatile or key in VOLATILE_KEYS
                yield from find_differences(value, actual[key], f"{path}.{key}", is_value_volatile)
    elif is_volatile and type(expected) is type(actual):
        return
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (expected_item, actual_item) in enumerate(zip(expected, actual, strict=True)):
            yield from find_differences(expected_item, actual_item, f"{path}[{index}]")
    elif actual != (pytest.approx(expected) if isinstance(expected, float) else expected):
        yield f"{path}: expected {expected!r}, got {actual!r}"


def test_find_differences_reports_renamed_keys_and_changed_values():
    expected = {"rows": [{"a": 1, "b": 2}], "version": "1"}
    actual = {"rows": [{"a": 3, "c": 2}], "version": "2", "added": 0}
    assert list(find_differences(expected, actual)) == [
        "$.rows[0].a: expected 1, got 3",
        "$.rows[0].b is missing",
    ]


@pytest.mark.parametrize("command_line", COMMANDS)
def test_json_output_matches_release(run_command, command_line):
    assert list(find_differences(COMMANDS[command_line], run_command(command_line))) == []


def test_protocol_responses_match_release(workspace, golden_directory):
    lines = (golden_directory / "protocol.jsonl").read_bytes().splitlines()
    exchanges = [json.loads(line) for line in lines]
    requests = "".join(json.dumps(exchange["request"]) + "\n" for exchange in exchanges)
    command = [sys.executable, "-m", "cat_tool", "serve", "memory"]
    result = subprocess.run(command, input=requests.encode(), capture_output=True, check=True)
    differences = [
        difference
        for exchange, line in zip(exchanges, result.stdout.splitlines(), strict=True)
        for difference in find_differences(
            exchange["response"], json.loads(line), exchange["request"]["op"]
        )
    ]
    assert differences == []


def test_commands_accept_released_options(run_command, load_golden):
    for command, options in load_golden("options.json").items():
        help_words = run_command(f"{command} --help").replace(",", " ").split()
        assert set(options.split()) <= set(help_words), command


def test_csv_report_header_matches_release(run_command, workspace, golden_directory):
    run_command("report job.catproj --out report.csv")
    expected = (golden_directory / "report_header.csv").read_text("utf-8").strip()
    assert (workspace / "report.csv").read_text("utf-8-sig").startswith(expected)


def test_documented_api_names_and_modules_are_unchanged(tmp_path):
    build([Pair(1, "Wait 10 seconds.", "Espere 10 segundos.")], tmp_path / "model", "en", "es")
    assert Engine(tmp_path / "model").translate("Wait 15 seconds.").text == "Espere 15 segundos."
    # In strings, which a refactoring tool does not rename.
    assert [f"{api.__module__}:{api.__name__}" for api in (Pair, Engine, build, DraftClient)] == [
        "cat_engine.drafts:Pair",
        "cat_engine.engine:Engine",
        "cat_engine.training:build",
        "cat_tool.drafting.client:DraftClient",
    ]
    assert "translate" in dir(Engine)
