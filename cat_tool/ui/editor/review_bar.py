"""The Approve and Reject buttons below the grid in review mode."""

from functools import partial

from PySide6.QtWidgets import QFrame

from cat_tool.ui.widgets.components import create_button, create_label, create_row_layout
from cat_tool.ui.workspace.workspace import Workspace


class ReviewBar(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("review_bar")
        instructions = create_label(
            self.tr("Correct a translation in place. What you approve replaces it in the memory."),
            "muted",
        )
        reject_button = create_button(
            self.tr("Reject…"), partial(workspace.request_command, "reject"), "danger"
        )
        approve_button = create_button(
            self.tr("Approve"), partial(workspace.request_command, "confirm"), "primary"
        )
        layout = create_row_layout(instructions, reject_button, approve_button, margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
