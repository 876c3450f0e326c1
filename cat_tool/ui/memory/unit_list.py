"""The list of a memory's translation units, newest first, and their edit dialog."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from cat_tool.core.languages import get_language_name
from cat_tool.core.tag_validation import get_tag_error_messages
from cat_tool.core.tagged import strip_codes
from cat_tool.ui.memory.paginated_list import PaginatedList
from cat_tool.ui.widgets.components import create_label
from cat_tool.ui.widgets.dialogs import Dialog, create_form_layout
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.memory.protocols import WritableMemory
from translations_db.records.enums import UnitKind
from translations_db.records.memory import TranslationUnit


class UnitList(PaginatedList[TranslationUnit]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace,
            QCoreApplication.translate("UnitList", "Search the pairs"),
            QCoreApplication.translate("UnitList", "From"),
        )

    def fetch_items(
        self, memory: WritableMemory, text: str, limit: int, offset: int
    ) -> Sequence[TranslationUnit]:
        return memory.search_units(text, limit, offset)

    def create_cells(self, item: TranslationUnit) -> list[Line]:
        timestamp = item.changed or item.created or 0
        day = datetime.fromtimestamp(timestamp, UTC).date().isoformat() if timestamp > 0 else ""
        kind = self.tr("public text") if item.kind is UnitKind.BACKGROUND else ""
        metadata = " · ".join(filter(None, [item.origin, kind, item.author, day]))
        return [
            self.create_text_cell(item.source, self.workspace.source_lang, tagged=True),
            self.create_text_cell(item.target, self.workspace.target_lang, tagged=True),
            Line([Run(metadata, TextStyle.SMALL)]),
        ]

    def edit_item(self, item: TranslationUnit) -> None:
        UnitDialog(self.workspace, self, item).open()

    def prepare_deletion(
        self, memory: WritableMemory, items: list[TranslationUnit]
    ) -> tuple[str, Callable[[], object]]:
        plural_prompt = self.tr("Delete {:,} pairs?").format(len(items))
        question = plural_prompt if len(items) > 1 else self.tr("Delete this pair?")
        return question, partial(memory.delete_units, [unit.id for unit in items])


class UnitDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, unit: TranslationUnit) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._unit = unit
        self.setWindowTitle(self.tr("Edit the pair"))
        self.setMinimumWidth(640)
        self.source, self.target = QPlainTextEdit(unit.source), QPlainTextEdit(unit.target)
        self.error_label = create_label(kind="error")
        titles = map(get_language_name, (workspace.source_lang, workspace.target_lang))
        self.body.addLayout(
            create_form_layout(*zip(titles, (self.source, self.target), strict=True))
        )
        self.body.addWidget(self.error_label)
        self.add_buttons(self.tr("Save"))
        for field in self.source, self.target:
            field.setTabChangesFocus(True)
            field.setMaximumHeight(110)
            field.textChanged.connect(self._validate_texts)
        self.accepted.connect(self._save_unit)
        self.target.setFocus()

    def _get_texts(self) -> tuple[str, str]:
        return _get_field_text(self.source, self._unit.source), _get_field_text(
            self.target, self._unit.target
        )

    def _validate_texts(self) -> None:
        """Disable saving for an empty text or a new tag issue; existing issues are allowed."""
        source, target = self._get_texts()
        existing_issues = get_tag_error_messages(self._unit.source, self._unit.target)
        issues = [
            issue
            for issue in get_tag_error_messages(source, target)
            if issue not in existing_issues
        ]
        if not (strip_codes(source).strip() and strip_codes(target).strip()):
            issues = [self.tr("both texts are needed")]
        error_template = self.tr("Cannot be saved: {}")
        self.error_label.setText(
            error_template.format(localize_message(issues[0])) if issues else ""
        )
        self.accept_button.setEnabled(not issues)

    def _save_unit(self) -> None:
        workspace, texts = self._workspace, self._get_texts()
        if workspace.memory and texts != (self._unit.source, self._unit.target):
            author = workspace.project.user.name
            work = partial(workspace.memory.update_unit, self._unit.id, *texts, author)
            workspace.tasks.submit_write(work, lambda _: workspace.emit_memory_changed())


def _get_field_text(field: QPlainTextEdit, original: str) -> str:
    """Return the text of `field`, or `original` if it is unmodified.

    Unlike `toPlainText`, this preserves no-break spaces.
    """
    if not field.document().isModified():
        return original
    return field.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")
