import json

import pytest
from click.testing import CliRunner

from cat_tool.cli.check import run_check
from cat_tool.qa.checker import get_issue_key
from cat_tool.services.editing.quality_checks import check_project, ignore_issue
from cat_tool.services.editing.segment_edits import confirm_segment
from cat_tool.services.projects.lifecycle import create_project, open_project

PLURAL_CATALOG = """msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=3; plural=(n==1) ? 0 : (n>=2 && n<=4) ? 1 : 2;\\n"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d soubor"
msgstr[1] "%d soubory"
msgstr[2] "%d souborů"
"""


@pytest.fixture
def project_factory(tmp_path):
    def create_test_project(text, language="es", name="job.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        path = create_project(tmp_path / "job.catproj", [tmp_path / name], "en", language)
        return open_project(path)

    return create_test_project


def confirm_targets(project, *targets):
    for number, target in enumerate(targets, 1):
        confirm_segment(project, project.get_segment_by_number(number).id, target)


def list_issues(project):
    return [(issue.number, issue.issue.check_id) for issue in check_project(project)]


def test_check_project_reports_inconsistent_repetition(project_factory):
    with project_factory("Open it.\n\nOpen it.\n\nOpen it.\n\nClose it.") as project:
        confirm_targets(project, "Ábralo.", "Ábrala.")
        assert list_issues(project) == [(2, "inconsistent"), (4, "empty")]


def test_consistency_check_skips_plural_forms(project_factory):
    with project_factory(PLURAL_CATALOG, "cs", "job.po") as project:
        assert project.count_segments() == 3
        assert list_issues(project) == []


def test_ignore_issue_persists_and_matches_only_same_parameters(project_factory):
    with project_factory("Load 250 sheets.") as project:
        confirm_targets(project, "Cargue 205 hojas.")
        [issue] = check_project(project)
        ignore_issue(project, get_issue_key(issue.segment_id, issue.issue))
    with open_project(project.path) as project:
        assert list_issues(project) == []
        confirm_targets(project, "Cargue 25 hojas.")
        assert list_issues(project) == [(1, "numbers")]


def test_check_command_outputs_number_and_spelling_issues(project_factory, dictionary_path):
    with project_factory("Open tray 2.") as project:
        confirm_targets(project, "Abra la bandeija 3.")
    result = CliRunner().invoke(
        run_check, [str(project.path), "--json", "--dictionary", str(dictionary_path)]
    )
    assert result.exit_code == 1
    number_issue, spelling_issue = json.loads(result.stdout)
    assert number_issue == {
        "number": 1,
        "check": "numbers",
        "severity": "error",
        "message": "The source says 2, the target 3",
    }
    assert spelling_issue["check"] == "spelling"


def test_check_command_succeeds_without_dictionary(project_factory):
    with project_factory("Hello.", "haw") as project:
        confirm_targets(project, "Aloha.")
    result = CliRunner().invoke(run_check, [str(project.path), "--json"])
    assert (result.exit_code, json.loads(result.stdout)) == (0, [])
    assert "no Hunspell dictionary for Hawaiian" in result.stderr


def test_check_tags_treats_target_only_tags_as_optional(project_factory):
    document = (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        '<file original="a" datatype="plaintext" source-language="en" target-language="es"><body>'
        '<trans-unit id="1"><source>Open it.</source><target><g id="9">Abra</g>lo.</target>'
        "</trans-unit></body></file></xliff>"
    )
    with project_factory(document, "es", "job.xlf") as project:
        for target, expected in [
            ("<1>Ábralo</1> ya.", []),
            ("Ábralo ya.", []),
            ("Ábralo<2/> ya.", [(1, "tags")]),
        ]:
            confirm_targets(project, target)
            assert list_issues(project) == expected
