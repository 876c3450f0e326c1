"""Requests sentence completions while the cursor is at the end of the target."""

from functools import partial

from PySide6.QtCore import QObject

from cat_tool.ui.editor.segment_editor import SegmentEditor
from cat_tool.ui.editor.text_comparison import get_completion_suffix
from cat_tool.ui.workspace.actions import ActionRegistry
from cat_tool.ui.workspace.workspace import Workspace


class CompletionController(QObject):
    def __init__(
        self, workspace: Workspace, editor: SegmentEditor, commands: ActionRegistry
    ) -> None:
        super().__init__(editor)
        self._workspace = workspace
        self._editor = editor
        self._commands = commands
        self._handlers = {
            "accept_word": editor.accept_word,
            "accept_offer": editor.accept_completion,
            "dismiss_offer": self._cancel_completion,
        }
        editor.text_edited.connect(self._request_completion)
        editor.completion_changed.connect(self._update_shortcuts)
        workspace.signals.segment_deactivated.connect(self._cancel_completion)
        commands.command_toggled.connect(self._cancel_completion)

    def _request_completion(self, text: str) -> None:
        segment, engine = self._workspace.state.segment, self._workspace.engine
        should_request = (
            self._commands.actions["completion"].isChecked() and not self._editor.completion
        )
        should_request = (
            should_request and self._editor.is_cursor_at_end and self._workspace.memory is not None
        )
        if should_request and segment and not segment.in_control_group:
            request = engine.client.complete(
                segment.source, text, self._workspace.state.previous_source
            )
            engine.watch_request(
                request,
                partial(self._show_completion, text),
                self,
                self._workspace.notifications.show_status,
            )

    def _show_completion(self, prefix: str, completed_text: str) -> None:
        editor = self._editor
        if (
            editor.text == prefix
            and editor.is_cursor_at_end
            and editor.hasFocus()
            and not editor.is_composing
        ):
            editor.set_completion(get_completion_suffix(completed_text, prefix))

    def _cancel_completion(self) -> None:
        self._workspace.tasks.cancel_pending(self)
        self._editor.set_completion("")

    def _update_shortcuts(self) -> None:
        """Bind Tab and Esc to the completion commands only while a completion is displayed."""
        if self._editor.completion:
            self._commands.register_handlers(self._handlers)
        else:
            self._commands.unregister_handlers(self._handlers)
