"""Saving a project under a new path when its file cannot be written."""

from collections.abc import Mapping
from pathlib import Path

from cat_tool.core.atomic import create_atomically
from cat_tool.core.logs import log_and_suppress
from cat_tool.services.editing.segment_edits import save_target
from cat_tool.services.projects.lifecycle import Project, validate_new_path
from cat_tool.services.projects.project_copies import record_location


def save_project_as(project: Project, path: Path, unsaved_targets: Mapping[str, str]) -> Path:
    """Copy `project` to `path` and store `unsaved_targets` (by segment id) in the copy."""
    validate_new_path(path)
    with create_atomically(path) as temporary_path:
        project.copy_file(temporary_path)
        with Project(temporary_path, project.user) as copy:
            for segment_id, text in unsaved_targets.items():
                save_target(copy, segment_id, text)
    with log_and_suppress(OSError):  # the new file takes over the project's identity
        record_location(project.local_settings, path)
    return path
