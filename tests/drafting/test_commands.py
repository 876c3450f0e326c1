import gzip
import json
from concurrent.futures import CancelledError

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group
from cat_tool.drafting import batch
from cat_tool.drafting.model_builder import get_model_store, read_build_record, rebuild_model
from cat_tool.services.training.phrase_table import export_phrase_table
from translations_db.records.memory import UnitUpdate

SOURCES = [f"Move the box {time}." for time in ("now", "today", "later", "often")]
TARGETS = [f"Mueva la cesta {time}." for time in ("ahora", "hoy", "luego", "mucho")]


def run_command(*arguments, text=None):
    return CliRunner().invoke(
        root_group, [str(argument) for argument in arguments], text, catch_exceptions=False
    )


@pytest.fixture
def parallel_files(tmp_path):
    for name, lines in ("en", SOURCES), ("es", TARGETS):
        (tmp_path / f"text.{name}").write_text("\n".join(lines) + "\n", "utf-8")
    return tmp_path / "text.en", tmp_path / "text.es"


def test_translate_preserves_line_order_for_any_core_count(memory, monkeypatch):
    memory.upsert_units([UnitUpdate("a", "Two lines", "Dos\nlíneas")])
    text = "\ufeff" + "\r\n".join([*SOURCES, "", "Two lines"] * 50)
    expected = [*(line.replace("cesta", "caja") for line in TARGETS), "", "Dos líneas"] * 50
    for core_count in 1, 3:
        monkeypatch.setattr(batch.os, "process_cpu_count", lambda core_count=core_count: core_count)
        assert run_command("translate", memory.directory, text=text).stdout.splitlines() == expected


def test_translate_reports_line_number_of_invalid_utf8(memory):
    result = run_command("translate", memory.directory, text=b"One\na\xf1o\n")
    assert result.exit_code == 1
    assert "line 2: not UTF-8" in result.stderr


def test_train_without_tuning_preserves_tuned_weights(memory, parallel_files):
    model_store = get_model_store(memory.directory)
    assert run_command("train", memory.directory, "--dev", *parallel_files).exit_code == 0
    first_directory = model_store.get_current_directory()
    tuned_weights = read_build_record(first_directory).tuned_weights
    assert run_command("train", memory.directory, "--no-tune").exit_code == 0
    assert tuned_weights
    assert read_build_record(model_store.get_current_directory()).tuned_weights == tuned_weights
    assert not first_directory.exists()


def test_cancelled_rebuild_leaves_model_files_unchanged(memory):
    def raise_cancellation_error(stage, fraction):
        raise CancelledError

    run_command("train", memory.directory)
    before = set((memory.directory / "engine").rglob("*"))
    with pytest.raises(CancelledError):
        rebuild_model(memory.directory, progress=raise_cancellation_error)
    assert set((memory.directory / "engine").rglob("*")) == before


def test_draft_updates_only_unedited_segments(memory, parallel_files, tmp_path):
    project = tmp_path / "job.catproj"
    document = tmp_path / "job.txt"
    document.write_text("\n\n".join([*SOURCES[:2], "Open the door now."]), "utf-8")
    run_command(
        "new", project, "--from", "en", "--to", "es", "--memory", memory.directory, document
    )
    assert run_command("draft", project, "--pseudo").exit_code == 0
    assert run_command("draft", project).exit_code == 0
    run_command("confirm", project, 1, TARGETS[0])
    run_command("draft", project)
    rows = json.loads(run_command("segments", project, "--json").stdout)
    assert [(row["draft"], row["origin"]) for row in rows] == [
        ("Mueva la caja ahora.", "phrase"),
        (TARGETS[1], "phrase"),
        ("Abra la puerta ahora.", "exact"),
    ]


def test_replay_excludes_test_units_and_does_not_modify_memory(memory, parallel_files):
    memory.upsert_units([UnitUpdate("own", SOURCES[3], TARGETS[3])])
    run_command("train", memory.directory)
    before = memory.get_revision(), set(memory.directory.rglob("*"))
    result = json.loads(run_command("replay", memory.directory, *parallel_files, "--json").stdout)
    assert (result["segments"], result["left_out"]) == (4, 1)
    assert (result["frozen"]["edits"], result["learning"]["edits"]) == (4, 1)
    assert result["curve"][-1] == {"segment": 4, "frozen": 0.2, "learning": 0.05}
    assert (memory.get_revision(), set(memory.directory.rglob("*"))) == before


def test_export_phrase_table_writes_gzipped_entries(memory, tmp_path):
    count = export_phrase_table(memory.directory, tmp_path / "phrase-table.gz")
    lines = gzip.decompress((tmp_path / "phrase-table.gz").read_bytes()).decode().splitlines()
    assert len(lines) == count
    assert any(line.startswith("box ||| caja |||") for line in lines)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--engine", "apertium"], "Apertium is not installed"),
        (["--engine", "dictionary"], "No dictionary from en to es"),
        (["--engine", "neural"], "eural"),
        (["--dictionary", "nowhere.tsv"], "nowhere.tsv"),
    ],
)
def test_unavailable_engine_warns_once_and_falls_back(memory, monkeypatch, options, message):
    monkeypatch.setenv("PATH", "")
    result = run_command("translate", memory.directory, *options, text="Move the box now.\n" * 2)
    assert result.stdout == "Mueva la caja ahora.\n" * 2
    [line] = result.stderr.splitlines()
    assert message in line
