"""Storage and retrieval of edit intervals and their keystroke events."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from cat_tool.core.atomic import create_atomically
from cat_tool.core.errors import InvalidInputError, format_error
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import get_data_directory
from cat_tool.metrics.events import InputEvent, deserialize_events, serialize_events
from translations_db.effort.measurements import EditInterval, EffortRepository, IntervalTotals
from translations_db.key_log import IntervalLog, KeyLog, create_key_log
from translations_db.project.store import ProjectFile


@contextmanager
def open_key_log() -> Iterator[KeyLog]:
    """Open the key log database in the user's data directory, creating it if necessary."""
    path = get_data_directory() / "key-log.sqlite"
    if not path.exists():
        with create_atomically(path) as temporary_path:
            create_key_log(temporary_path)
    with closing(KeyLog(path)) as key_log:
        yield key_log


def store_totals(project: ProjectFile, interval: EditInterval, totals: IntervalTotals) -> None:
    with project.begin_write() as work:
        work.get_repository(EffortRepository).upsert_interval(interval, totals)


def store_events(
    project: ProjectFile, interval_id: str, start_time: float, events: Sequence[InputEvent]
) -> None:
    with open_key_log() as key_log:
        key_log.upsert_log(
            project.uid, IntervalLog(interval_id, start_time, serialize_events(events))
        )


def read_interval_events(project: ProjectFile, segment_id: str) -> list[list[InputEvent]]:
    """Return the local or received events of each interval of `segment_id`, oldest first."""
    with project.begin_read() as work:
        repository = work.get_repository(EffortRepository)
        interval_ids = list(repository.get_interval_authors([segment_id]))
        received_logs = repository.list_key_logs(interval_ids)
    with open_key_log() as key_log:
        logs_by_id = {
            interval_log.interval_id: interval_log
            for interval_log in (*received_logs, *key_log.list_logs(interval_ids))
        }
    try:
        return [
            deserialize_events(interval_log.events)
            for interval_log in sorted(
                logs_by_id.values(), key=lambda interval_log: interval_log.start_time
            )
        ]
    except ValueError as error:
        raise InvalidInputError(tr("{}: {}").format(project.path, format_error(error))) from error


def delete_key_logs(project: ProjectFile) -> None:
    """Permanently delete the keystroke events of `project`. Its totals are retained."""
    with open_key_log() as key_log:
        key_log.delete_project_logs(project.uid)
    with project.begin_write() as work:
        work.get_repository(EffortRepository).delete_key_logs()
