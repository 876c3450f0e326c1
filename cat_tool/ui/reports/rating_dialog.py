"""The dialog for blind adequacy and fluency ratings of a random sample of drafts."""

from functools import partial
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from cat_tool.services.reports.draft_ratings import rate_draft, sample_drafts
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.workspace.task_dialog import TaskDialog
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment


class RatingDialog(TaskDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, self.tr("Rate drafts"))
        self.resize(760, 380)
        self.sample: list[Segment] = []
        self._sample_index = 0
        self._adequacy: int | None = None
        self._hint = create_label(kind="muted")
        self.text = set_accessible_name(
            StyledTextView(scrollable=True), self.tr("Source and draft")
        )
        self.question = create_label(kind="heading")
        self._rating_buttons = [
            create_button("", partial(self._record_rating, rating)) for rating in range(1, 6)
        ]
        for button in self._rating_buttons:
            button.setAutoDefault(False)
            button.hide()
        for widget in self._hint, self.text, self.question:
            self.body.addWidget(widget)
        self.body.addLayout(create_row_layout(*self._rating_buttons))
        self.add_buttons(self.tr("Done"), cancellable=False)
        self.run_task(lambda _: sample_drafts(workspace.project), self._set_sample)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("1", "2", "3", "4", "5") and self._sample_index < len(self.sample):
            self._record_rating(int(event.text()))
        elif event.key() == Qt.Key.Key_Backspace and self.sample:
            self._sample_index = max(0, self._sample_index - (self._adequacy is None))
            self._adequacy = None
            self._show_question()
        else:
            super().keyPressEvent(event)

    def _set_sample(self, sample: list[Segment]) -> None:
        self.sample = sample
        self._show_question()

    def _record_rating(self, rating: int) -> None:
        if self._adequacy is None:
            self._adequacy = rating
        else:
            segment = self.sample[self._sample_index]
            self.workspace.tasks.submit_write(
                partial(rate_draft, self.workspace.project, segment, self._adequacy, rating)
            )
            self._sample_index, self._adequacy = self._sample_index + 1, None
        self._show_question()

    def _show_question(self) -> None:
        has_segment = self._sample_index < len(self.sample)
        for button in self._rating_buttons:
            button.setVisible(has_segment)
        if not has_segment:
            self.text.show_lines([])
            self._hint.setText(
                self.tr("The Effort page says how well HTER and time track the ratings.")
            )
            completion_text = self.tr("That was the whole sample.")
            self.question.setText(
                completion_text if self.sample else self.tr("No draft is left to rate.")
            )
            return
        segment = self.sample[self._sample_index]
        hint = self.tr("Draft {} of {}. Press 1 to 5; Backspace goes back. Stop whenever you like.")
        self._hint.setText(hint.format(self._sample_index + 1, len(self.sample)))
        self.text.show_lines(
            [
                Line([Run(self.tr("Source"), TextStyle.SMALL)]),
                Line([Run(segment.source, tagged=True)], self.workspace.source_lang),
                Line([Run(self.tr("Draft"), TextStyle.SMALL)], top_margin=20, has_separator=True),
                Line([Run(segment.draft or "", tagged=True)], self.workspace.target_lang),
            ]
        )
        question, *names = (
            self._get_adequacy_scale() if self._adequacy is None else self._get_fluency_scale()
        )
        self.question.setText(question)
        for rating, (button, name) in enumerate(zip(self._rating_buttons, names, strict=True), 1):
            button.setText(f"{rating}  {name}")

    def _get_adequacy_scale(self) -> list[str]:
        question = self.tr("Adequacy: how much of the source's meaning does the draft carry?")
        return [
            question,
            self.tr("None"),
            self.tr("Little"),
            self.tr("Much"),
            self.tr("Most"),
            self.tr("All"),
        ]

    def _get_fluency_scale(self) -> list[str]:
        question = self.tr("Fluency: how well does the draft read, whatever it means?")
        low_ratings = self.tr("Unreadable"), self.tr("Broken"), self.tr("Foreign")
        return [question, *low_ratings, self.tr("Good"), self.tr("Flawless")]
