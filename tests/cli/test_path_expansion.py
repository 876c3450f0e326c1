import os
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from cat_tool.cli import main
from cat_tool.cli.path_expansion import enable_path_expansion
from cat_tool.cli.terminal import PATH_TYPE
from cat_tool.services.projects.lifecycle import create_project
from translations_db.project.store import ProjectFile


@pytest.mark.parametrize("text", ["%HOME% $HOME", "$$5", "*", "~"])
def test_text_arguments_are_not_expanded_on_windows(tmp_path, monkeypatch, text):
    (tmp_path / "a.txt").write_text("One.")
    path = create_project(tmp_path / "a.catproj", [tmp_path / "a.txt"], "en", "es")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["cat-tool", "confirm", str(path), "1", text])
    main.root_group(standalone_mode=False)
    with ProjectFile(path) as project:
        assert project.get_segment_by_number(1).target == text


def test_wildcards_expand_only_in_paths(tmp_path, monkeypatch):
    @click.command()
    @click.argument("text")
    @click.argument("paths", type=PATH_TYPE, nargs=-1)
    def return_arguments(text, paths):
        return text, paths

    monkeypatch.chdir(tmp_path)
    for name in "[1] a.txt", "[1] b.txt", "c.txt":
        Path(name).touch()
    enable_path_expansion(return_arguments)
    result = CliRunner().invoke(return_arguments, ["*", "[1]*.txt", "none*"], standalone_mode=False)
    assert result.return_value == ("*", (Path("[1] a.txt"), Path("[1] b.txt"), Path("none*")))
