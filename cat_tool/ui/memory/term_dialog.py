"""The dialog that adds or edits a glossary term."""

from functools import partial
from typing import Self

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from cat_tool.core.languages import get_language_name
from cat_tool.drafting.messages import PhraseTranslation
from cat_tool.ui.widgets.dialogs import Dialog, create_form_layout
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.memory import Term

_UNSAVED_TERM_ID = 0


class TermDialog(Dialog):
    """Saves the term when accepted. Requires `workspace.memory`."""

    def __init__(self, workspace: Workspace, parent: QWidget, term: Term) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._term_id = term.id
        self.source, self.target = QLineEdit(term.source), QLineEdit(term.target)
        self.note = QLineEdit(term.note)
        self.forbidden = QCheckBox(self.tr("Forbidden: never translate it this way"))
        self.forbidden.setChecked(term.forbidden)
        self.setWindowTitle(
            self.tr("Add a term") if term.id == _UNSAVED_TERM_ID else self.tr("Edit the term")
        )
        self.body.addLayout(
            create_form_layout(
                (get_language_name(workspace.source_lang), self.source),
                (get_language_name(workspace.target_lang), self.target),
                (self.tr("Note"), self.note),
            )
        )
        self.body.addWidget(self.forbidden)
        self.add_buttons(self.tr("Add") if term.id == _UNSAVED_TERM_ID else self.tr("Save"))
        self.source.textChanged.connect(self._update_buttons)
        self.target.textChanged.connect(self._update_buttons)
        self.accepted.connect(self._save_term)
        self.finished.connect(lambda: workspace.tasks.cancel_pending(self))
        self._update_buttons()
        (self.target if term.source else self.source).setFocus()

    @classmethod
    def create_for_new_term(
        cls, workspace: Workspace, parent: QWidget, source: str = "", target: str = ""
    ) -> Self:
        """Create a dialog for a new term; the engine's best translation fills an empty `target`."""
        dialog = cls(
            workspace, parent, Term(_UNSAVED_TERM_ID, source.strip(), target.strip(), False, "")
        )
        if source.strip() and not target.strip():
            request = workspace.engine.client.alternatives(source.strip())
            workspace.engine.watch_request(
                request, dialog._prefill_target, key=dialog, on_error=lambda _: None
            )
        return dialog

    def _prefill_target(self, options: list[PhraseTranslation]) -> None:
        if options and not self.target.text():
            self.target.setText(options[0].target)
            self.target.selectAll()

    def _update_buttons(self) -> None:
        self.accept_button.setEnabled(
            bool(self.source.text().strip() and self.target.text().strip())
        )

    def _save_term(self) -> None:
        texts = (field.text().strip() for field in (self.source, self.target, self.note))
        source, target, note = texts
        term = Term(self._term_id, source, target, self.forbidden.isChecked(), note)
        workspace = self._workspace
        if memory := workspace.memory:
            add_term = partial(memory.upsert_term, *term[1:])
            work = add_term if term.id == _UNSAVED_TERM_ID else partial(memory.update_term, term)
            workspace.tasks.submit_write(work, lambda _: workspace.emit_memory_changed())
