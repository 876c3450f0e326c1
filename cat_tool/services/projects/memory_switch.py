"""Preview of the units that switching a project's memory would copy and remove."""

from pathlib import Path
from typing import NamedTuple

from cat_tool.core.messages import tr
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.local_settings import LocalKey
from cat_tool.services.projects.memory_link import MemoryLink, validate_memory_languages
from translations_db.memory.store import SQLiteMemory


class SwitchPlan(NamedTuple):
    new_name: str
    copied_count: int
    old_name: str = ""
    written_count: int = 0  # the project's units in the old memory
    withdraws_by_default: bool = False

    def describe_copy(self) -> str:
        message = tr("Confirmed segments to copy into the memory “{}”: {:,}.")
        return message.format(self.new_name, self.copied_count)

    def describe_deletion(self, withdraw: bool) -> str:
        message = (
            tr("Pairs of this project to remove from the memory “{}”: {:,}.")
            if withdraw
            else tr("Pairs of this project that stay in the memory “{}”: {:,}.")
        )
        return message.format(self.old_name, self.written_count)


def plan_switch(project: Project, directory: Path | None) -> SwitchPlan:
    """Count the units affected by switching `project` to the memory in `directory`, or to a new
    memory if `directory` is None.
    """
    if directory is None:
        with project.begin_read() as work:
            plan = SwitchPlan(project.name, len(work.outbox.list_confirmed_texts()))
    else:
        with SQLiteMemory(directory) as memory:
            validate_memory_languages(memory, project.source_lang, project.target_lang)
            plan = SwitchPlan(
                memory.name, len(project.synchronizer.list_replayable_segments(memory))
            )
    link = project.local_settings.get_record(LocalKey.MEMORY, MemoryLink)
    if not link:
        return plan
    plan = plan._replace(withdraws_by_default=not link.is_initial)
    if not project.memory or (directory and directory.resolve() == project.memory.directory):
        return plan
    written_keys = project.synchronizer.find_written_keys(project.memory, link)
    return plan._replace(old_name=project.memory.name, written_count=len(written_keys))
