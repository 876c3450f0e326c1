"""The dialog that selects a backup of a project or a memory."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QWidget

from cat_tool.services.projects.backups import Backup, read_backup_totals
from cat_tool.ui.widgets.components import create_label, create_list_widget
from cat_tool.ui.widgets.dialogs import Dialog
from cat_tool.ui.widgets.tasks import TaskExecutor
from translations_db.records.project import ProjectTotals


def format_backup_time(backup: Backup) -> str:
    return str(QLocale().toString(backup.time, "dddd d MMMM yyyy, HH:mm:ss"))  # type: ignore[call-overload]


class BackupsDialog(Dialog):
    def __init__(
        self, name: str, backups: Sequence[Backup], tasks: TaskExecutor, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Restore a backup"))
        self.setMinimumWidth(540)
        self._backups = backups
        self.backup_list = create_list_widget(self.tr("Backups"))
        for index, backup in enumerate(backups):
            self.backup_list.addItem(format_backup_time(backup))
            tasks.submit_lookup(
                backup, partial(read_backup_totals, backup), partial(self._show_totals, index)
            )
            self.finished.connect(lambda _, backup=backup: tasks.cancel_pending(backup))
        self.backup_list.setCurrentRow(0)
        self.body.addWidget(
            create_label(self.tr("Bring {} back to how it was on").format(name), "heading")
        )
        self.body.addWidget(self.backup_list)
        self.body.addWidget(create_label(self.tr("The present file is kept beside it."), "muted"))
        self.add_buttons(self.tr("Restore"))

    def get_selected_backup(self) -> Backup:
        return self._backups[self.backup_list.currentRow()]

    def _show_totals(self, index: int, totals: ProjectTotals | None) -> None:
        if totals:
            template = self.tr("{} · {:,} of {:,} segments confirmed")
            time = format_backup_time(self._backups[index])
            self.backup_list.item(index).setText(
                template.format(time, totals.confirmed_count, totals.segment_count)
            )
