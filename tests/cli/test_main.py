import json
import os
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import COMMANDS, root_group
from cat_tool.core.user_profile import get_data_directory
from testing.database_fuzzing import run_on_corrupt_database


@pytest.fixture
def run_cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("Open the lid. Año <1>.\n", encoding="utf-8")

    def invoke_command(command_line, expected_status=0):
        result = CliRunner().invoke(root_group, shlex.split(command_line), catch_exceptions=False)
        assert result.exit_code == expected_status, result.output
        return result

    invoke_command("memory new client --from en --to es")
    invoke_command("new a.catproj --memory client a.txt")
    return invoke_command


@pytest.mark.parametrize("name", [*COMMANDS, "align words", "align sentences"])
def test_help_succeeds_for_every_command(name):
    assert (
        CliRunner().invoke(root_group, [*name.split(), "--help"], catch_exceptions=False).exit_code
        == 0
    )


def test_help_imports_no_heavy_dependencies():
    command = [sys.executable, "-X", "importtime", "-m", "cat_tool", "--help"]
    import_log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in import_log
    assert not any(name in import_log for name in ("sqlalchemy", "numpy", "PySide6", "rich"))


def test_confirm_and_export_write_translated_document(run_cli):
    run_cli("confirm a.catproj 1 '- Abra la tapa.'")
    first, second = json.loads(run_cli("segments a.catproj --json").stdout)
    assert first.items() >= {"number": 1, "document": "a.txt", "status": "translated"}.items()
    assert second["source"] == r"Año \<1>."
    run_cli(r"confirm a.catproj 2 'Year \<1>.'")
    run_cli("export a.catproj out")
    assert Path("out/a.txt").read_text(encoding="utf-8") == "- Abra la tapa. Year <1>.\n"
    assert json.loads(run_cli("memory info client --json").stdout)["pairs"] == 2


def test_add_updates_document_with_same_name(run_cli):
    run_cli("confirm a.catproj 1 Abra.")
    Path("a.txt").write_text("First. Open the lid.\n")
    run_cli("add a.catproj a.txt")
    assert (
        run_cli("segments a.catproj").stdout
        == "1\tnew\tFirst.\t\n2\ttranslated\tOpen the lid.\tAbra.\n"
    )


def test_memory_add_applies_columns_option(run_cli):
    Path("t.csv").write_text("x,La tapa,The lid\n")
    assert run_cli("memory add client t.csv --columns 3,2 --no-header").stdout.startswith(
        "Added 1 pair.\nt.csv: source (en): column 3;"
    )
    run_cli("memory export client out.tsv")
    assert Path("out.tsv").read_text().splitlines() == ["The lid\tLa tapa"]


def test_backups_command_lists_and_restores_backup(run_cli):
    assert run_cli("backups a.catproj --now").stdout.startswith("1\t")
    Path("a.catproj").unlink()
    run_cli("backups a.catproj --restore 1")
    assert "Open the lid." in run_cli("segments a.catproj").stdout


@pytest.mark.parametrize(
    ("command_line", "expected_text"),
    [
        ("new b.catproj --from en --to es missing.txt", "missing.txt"),
        ("new b.catproj --from en --to es --encoding nonsense a.txt", "nonsense"),
        ("new nowhere/b.catproj --from en --to es a.txt", "nowhere"),
        ("new b.catproj --memory missing a.txt", "missing"),
        ("segments a.txt", "a.txt"),
        ("segments client", "client"),
        ("confirm a.catproj 0 x", "no segment 0"),
        ("confirm a.catproj 3 x", "no segment 3"),
        ("confirm a.catproj 99999999999999999999 x", "no segment 9"),
        ("confirm a.catproj 1 \udcf1", "UTF-8"),
        ("export a.catproj out", "segment 1"),
        ("export a.catproj a.txt --unfinished", "a.txt"),
        ("memory new other --from en --to qq", "qq"),
        ("memory add client missing.tmx", "missing.tmx"),
        ("memory export client nowhere/out.tsv", "out.tsv"),
        ("memory export client client/memory.sqlite", "memory.sqlite"),
        ("review export a.catproj client/memory.sqlite", "extension .docx"),
        ("memory info .", "not a cat-tool memory"),
        ("missing.docx", "missing.docx"),
    ],
)
def test_user_error_prints_one_line_and_modifies_no_files(
    run_cli, tmp_path, command_line, expected_text
):
    def snapshot_files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    snapshot = snapshot_files()
    result = run_cli(command_line, expected_status=1)
    assert (result.stdout, result.stderr.count("\n"), expected_text in result.stderr) == (
        "",
        1,
        True,
    )
    assert snapshot_files() == snapshot


@pytest.mark.parametrize(
    "command_line",
    [
        "exprot",
        "memory add client",
        "confirm a.catproj one x",
        "backups a.catproj --now --restore 1",
    ],
)
def test_usage_error_exits_with_status_2(run_cli, command_line):
    assert "Usage" in run_cli(command_line, expected_status=2).stderr


def test_output_is_utf8_in_ascii_locale(run_cli):
    ascii_environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "cat_tool"]
    subprocess.run(
        [*command, "confirm", "a.catproj", "1", "Ábrala 🙂"], env=ascii_environment, check=True
    )
    output = subprocess.check_output(
        [*command, "segments", "a.catproj", "--json"], env=ascii_environment
    )
    assert "Ábrala 🙂".encode() in output


@pytest.mark.parametrize(
    ("file", "corrupting_sql", "command"),
    [
        ("a.catproj", "UPDATE segments SET document_id = 'x'", "segments a.catproj --json"),
        ("a.catproj", "UPDATE segments SET source = CAST(source AS BLOB)", "segments a.catproj"),
        ("a.catproj", "UPDATE segments SET source = CAST(x'ff' AS TEXT)", "segments a.catproj"),
        ("a.catproj", "ALTER TABLE segments RENAME words TO wordz", "segments a.catproj"),
        ("a.catproj", "UPDATE segments SET words = 'x'", "package a.catproj a.tmx --preview"),
        (
            "client/memory.sqlite",
            "INSERT INTO terms VALUES (1, x'61', 'b', 0, '')",
            "check a.catproj",
        ),
        ("client/memory.sqlite", "UPDATE pairs SET extras = '{'", "memory export client a.tmx"),
        ("client/memory.sqlite", "UPDATE pairs SET kind = 'x'", "memory export client a.tmx"),
    ],
)
def test_invalid_database_values_report_corrupt_file(run_cli, file, corrupting_sql, command):
    run_cli("confirm a.catproj 1 Abra")
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(corrupting_sql)
    assert f"{Path(file).name}: the file is corrupt" in run_cli(command, 1).stderr
    assert not Path("a.tmx").exists()


def test_corrupt_local_settings_error_names_file(run_cli):
    [settings_path] = get_data_directory("projects").iterdir()
    settings_path.write_bytes(b"\0" * 80)
    assert (
        f"{settings_path.name}: corrupt settings file"
        in run_cli("confirm a.catproj 1 Abra", 1).stderr
    )


@pytest.mark.parametrize("seed", range(4))
def test_commands_do_not_crash_on_corrupt_files(seed):
    assert not any(run_on_corrupt_database(seed))


def test_main_imports_no_module_from_working_directory(run_cli):
    Path("pickle.py").write_text("open('imported', 'w')", encoding="utf-8")
    script = Path("..", f"{Path.cwd().name}-script.py")  # runs like the installed console script
    script.write_text("from cat_tool.cli.main import main\nif __name__ == '__main__': main()")
    subprocess.run([sys.executable, script, "memory", "export", "client", "phrases.txt"])
    assert not Path("imported").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_demo_fails_without_display(run_cli, monkeypatch):
    for variable in "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM":
        monkeypatch.delenv(variable, raising=False)
    assert "no display" in run_cli("demo", 1).stderr


XLIFF = """<?xml version="1.0" encoding="UTF-8"?><xliff version="1.2">
<file source-language="en" target-language="es"><body><trans-unit id="1"><source>Café</source>
<target state="final">Año</target></trans-unit></body></file></xliff>"""
TMX = """<?xml version="1.0" encoding="UTF-16"?><tmx><body><tu>
<tuv xml:lang="en"><seg>Café</seg></tuv><tuv xml:lang="es"><seg>Año</seg></tuv></tu></body></tmx>"""


@pytest.mark.parametrize(("name", "text"), [("b.xlf", XLIFF), ("b.tmx", TMX)])
def test_encoding_option_overrides_xml_declaration(run_cli, name, text):
    Path(name).write_text(text, encoding="mac-roman")
    assert "specify its encoding" in run_cli(f"memory add client {name}", 1).output
    assert "not a known" in run_cli(f"memory add client {name} --encoding nonsense", 1).output
    run_cli(f"memory add client {name} --encoding mac-roman")
    run_cli("memory export client out.tsv")
    assert Path("out.tsv").read_text(encoding="utf-8-sig") == "Café\tAño\n"


def test_export_writes_declared_utf8_after_encoding_override(run_cli):
    Path("b.xlf").write_text(XLIFF, encoding="mac-roman")
    run_cli("new b.catproj b.xlf --encoding mac-roman")
    run_cli("confirm b.catproj 1 Cafetería")
    run_cli("export b.catproj out")
    exported = Path("out/b.xlf").read_text(encoding="utf-8")
    assert ">Café<" in exported
    assert ">Cafetería<" in exported
