"""The LLM options last used with each memory: the defaults for that client's next project."""

from pathlib import Path

import msgspec

from cat_tool.core.atomic import write_atomically
from cat_tool.core.user_profile import get_data_directory, read_settings_file
from cat_tool.drafting.engines.llm.options import LLMOptions
from cat_tool.services.editing.project_drafts import get_engine_choice
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.local_settings import hash_identity


def load_llm_options(project: Project) -> LLMOptions:
    """Return the options of `project` if it uses the LLM engine, else those of its memory."""
    selection = get_engine_choice(project)
    if selection.engine_id == "llm":
        return msgspec.convert(selection.options, LLMOptions)
    if path := _get_profile_path(project):
        return read_settings_file(path, lambda values=(): msgspec.convert(dict(values), LLMOptions))
    return LLMOptions()


def save_llm_profile(project: Project, options: LLMOptions) -> None:
    if path := _get_profile_path(project):
        write_atomically(path, msgspec.json.encode(options))


def _get_profile_path(project: Project) -> Path | None:
    """Return the LLM profile path for `project.memory`, or None if there is no memory.

    The path is outside the memory directory, so that a copied memory cannot set the server URL.
    """
    if project.memory is None:
        return None
    identity = f"{project.memory.uid} {project.memory.directory.resolve()}"
    return get_data_directory("llm") / f"{hash_identity(identity)}.json"
