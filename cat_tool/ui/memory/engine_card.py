"""The card with the engine's state, training statistics and training controls."""

from functools import partial

from PySide6.QtWidgets import QProgressBar

from cat_tool.drafting.messages import EngineState
from cat_tool.ui.widgets.components import (
    Card,
    create_button,
    create_label,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.workspace.workspace import Workspace

_PROGRESS_MAXIMUM = 100


class EngineCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.set_title(self.tr("Engine"))
        self._workspace = workspace
        self.state_label = create_label(kind="heading")
        self.details = create_label(kind="muted")
        self.warning_label = create_label(kind="error")
        self.progress_bar = set_accessible_name(
            QProgressBar(textVisible=False), self.tr("Progress of the engine")
        )
        self.train_button = create_button(
            self.tr("Retrain now"), partial(workspace.request_command, "train")
        )
        self.cancel_button = create_button(self.tr("Cancel"), self._cancel_training)
        for widget in self.state_label, self.progress_bar, self.details, self.warning_label:
            self.body.addWidget(widget)
        self.body.addLayout(create_row_layout(self.train_button, self.cancel_button, None))
        for text, command in (
            (self.tr("Choose where drafts come from…"), "draft_source"),
            (self.tr("Choose which drafts are shown…"), "draft_thresholds"),
            (self.tr("See what learning would save…"), "replay"),
        ):
            self.body.addLayout(
                create_row_layout(
                    create_button(text, partial(workspace.request_command, command), "link"), None
                )
            )
        workspace.engine.state_changed.connect(self._show_state)
        self._show_state(workspace.engine.state or EngineState(activity=""))

    def _show_state(self, state: EngineState) -> None:
        headings = {
            "starting": self.tr("Starting"),
            "compiling": self.tr("Preparing for its first use"),
            "training": self.tr("Training"),
            "": self.tr("Ready") if state.is_ready else self.tr("Not running"),
        }
        self.state_label.setText(headings.get(state.activity, state.activity))
        self.progress_bar.setVisible(bool(state.activity))
        self.progress_bar.setRange(0, 0 if state.progress is None else _PROGRESS_MAXIMUM)
        self.progress_bar.setValue(round(_PROGRESS_MAXIMUM * (state.progress or 0)))
        details = self.tr(
            "Pairs at the last training: {:,}\nPairs learned one by one: {:,}\nEach confirmation "
            "is used at once. The engine retrains by itself when enough is new."
        )
        self.details.setText(details.format(state.unit_count, state.learned_unit_count))
        self.details.setVisible(state.is_ready)
        self.warning_label.setText(localize_message(state.warning_message))
        self.warning_label.setVisible(bool(state.warning_message))
        self.train_button.setVisible(state.activity != "training")
        self.cancel_button.setVisible(state.activity == "training")

    def _cancel_training(self) -> None:
        engine = self._workspace.engine
        engine.watch_request(engine.client.cancel_training())
