import json

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group

LINES = "Abra la tapa del año.\n\nCierre la bandeja con cuidado.\n"


@pytest.fixture
def score_drafts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reference").write_text(LINES, encoding="utf-8")

    def run_score_command(drafts, *options):
        (tmp_path / "drafts").write_bytes(drafts)
        arguments = ["score", "drafts", "reference", *options]
        return CliRunner().invoke(root_group, arguments, catch_exceptions=False)

    return run_score_command


@pytest.mark.parametrize(
    "drafts",
    [LINES.encode(), LINES.replace("\n", "\r\n").encode("utf-16"), f"{LINES}\n\n".encode("cp1252")],
)
def test_score_ignores_encoding_and_line_endings(score_drafts, drafts):
    scores = json.loads(score_drafts(drafts, "--json", "--language", "es").stdout)
    assert list(scores) == ["bleu", "chrf", "ter", "meteor", "signature"]
    assert (round(scores["bleu"]), scores["chrf"], scores["ter"]) == (100, 100, 0)


def test_score_warns_about_non_nfc_text_without_normalizing(score_drafts):
    result = score_drafts(LINES.replace("ñ", "n\u0303").encode(), "--json")
    assert json.loads(result.stdout)["ter"] == 10
    assert "drafts, line 1: has decomposed accents" in result.stderr


def test_score_compares_drafts_with_baseline(score_drafts):
    result = score_drafts(b"no\n\nnada\n", "--against", "reference")
    assert "TER      100.0  against   0.0: worse (+100.0" in result.stdout


@pytest.mark.parametrize(
    ("drafts", "expected_message"),
    [
        (b"una\n", "has 1 lines but reference has 3"),
        (b"", "empty"),
        (b"a " * 3000 + b"\nb\nc\n", "line 1: has over"),
    ],
)
def test_score_rejects_invalid_input(score_drafts, drafts, expected_message):
    result = score_drafts(drafts)
    assert (result.exit_code, expected_message in result.stderr) == (1, True)
