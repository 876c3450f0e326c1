import os
import subprocess
import sys

import pytest

from cat_tool.core.errors import UserError
from cat_tool.services.editing.segment_edits import confirm_segment
from cat_tool.services.exchange.document_export import export_documents, preview_document
from tests.filters.plugins import install_plugin, read_manual_example

EXAMPLE = read_manual_example()


def test_documented_plugin_round_trips_through_cli(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/app.kv").write_bytes(b"# menu\nopen=Open <b>\n")
    with install_plugin(tmp_path, "keyvalue_filter", EXAMPLE) as site_directory:
        python_path = os.pathsep.join([str(site_directory), *sys.path])
        for command in (
            "new job.catproj in --from en --to es",
            "draft job.catproj --pseudo",
            "export job.catproj out --unfinished",
        ):
            subprocess.run(
                [sys.executable, "-m", "cat_tool", *command.split()],
                cwd=tmp_path,
                env=os.environ | {"PYTHONPATH": python_path},
                check=True,
            )
    assert (tmp_path / "out/app.kv").read_bytes().lower() == b"# menu\nopen=open <b>\n"
    assert b"open=OPEN" in (tmp_path / "out/app.kv").read_bytes()


def test_export_uses_stored_filter_and_options(project_factory, tmp_path):
    source_code = EXAMPLE.replace("version=1,", "version=1, options_type=Options,")
    source_code = source_code.replace("={value}", "={value}{options.suffix}")
    options = "import msgspec\nclass Options(msgspec.Struct):\n    suffix: str = '{}'\n"
    with install_plugin(tmp_path, "first", options.format("!") + source_code):
        project = project_factory("a=Open\n", "app.kv")
        confirm_segment(project, project.list_segments()[0].id, "Abrir")
    with pytest.raises(UserError, match="needs the file filter 'keyvalue'"):
        export_documents(project, tmp_path / "out")
    with install_plugin(tmp_path, "second", options.format("?") + source_code):
        assert export_documents(project, tmp_path / "out")[0].read_bytes() == b"a=Abrir!\n"
        with pytest.raises(UserError, match="cannot be previewed"):
            preview_document(project, project.list_documents()[0].id)


@pytest.mark.parametrize(
    ("source_code", "expected_message"),
    [
        ("import missing_module", r"failed to load: broken \(ModuleNotFoundError"),
        ("raise SystemExit(1)", "failed to load: broken"),
        ("FILTER = 3", "failed to load: broken"),
        (EXAMPLE.replace('(".kv",)', '".kv"'), "expected a tuple"),
        (EXAMPLE + "FILTER.detect_format = None", "not supported"),
        (EXAMPLE.replace('entry["value"]', "1 / 0"), "'keyvalue' failed with ZeroDivisionError"),
        (EXAMPLE.replace('id=entry["key"]', 'id="same"'), "unique"),
    ],
    ids=["import", "exit", "type", "extensions", "detection", "extraction", "ids"],
)
def test_failing_plugin_does_not_affect_other_formats(
    project_factory, tmp_path, source_code, expected_message
):
    with install_plugin(tmp_path, "broken", source_code):
        assert project_factory("One.").count_segments() == 1
        with pytest.raises(UserError, match=expected_message):
            project_factory("a=One\nb=Two\n", "app.kv")
