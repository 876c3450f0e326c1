"""Lets the user override the detected encoding of a file."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QComboBox, QWidget

from cat_tool.core.errors import EncodingError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback
from cat_tool.ui.widgets.dialogs import PromptDialog
from cat_tool.ui.widgets.localization import localize_error
from cat_tool.ui.widgets.tasks import MainThreadDispatcher

_ENCODINGS = (
    *("utf-8", "utf-16-le", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp1257", "cp1258", "cp874", "iso8859-2", "iso8859-5", "iso8859-7", "iso8859-15"),
    *("cp437", "cp850", "cp852", "cp866", "mac-roman", "mac-cyrillic", "mac-latin2", "koi8-r"),
    *("koi8-u", "cp932", "euc-jp", "gb18030", "cp950", "cp949"),
)
# Windows code pages that are supersets of better-known encodings.
_DISPLAY_NAMES = {"cp932": "Shift JIS", "cp950": "Big5", "cp949": "EUC-KR"}
_POLL_INTERVAL_SECONDS = 0.1


class EncodingComboBox(QComboBox):
    """A combo box whose `currentData` is an encoding name, or `None` for automatic detection."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Text encoding"))
        self.addItem(self.tr("Detect the encoding"))
        for name in _ENCODINGS:
            self.addItem(
                f"{name} ({_DISPLAY_NAMES[name]})" if name in _DISPLAY_NAMES else name, name
            )


def wrap_with_encoding_prompt[Result](
    parent: QWidget, job: Callable[[str | None, ProgressCallback], Result]
) -> Callable[[ProgressCallback], Result]:
    """Return a task function that runs `job`, retrying with a user-selected encoding.

    The prompt opens over `parent` when `job` raises `EncodingError`.
    """
    dispatcher = MainThreadDispatcher(parent)
    parent.destroyed.connect(dispatcher.close)

    def run_job(progress: ProgressCallback, encoding: str | None = None) -> Result:
        try:
            return job(encoding, progress)
        except EncodingError as error:
            encoding_future: Future[str | None] = Future()
            dispatcher.post_callback(
                partial(_prompt_for_encoding, parent, error, encoding_future.set_result)
            )
            while not wait([encoding_future], _POLL_INTERVAL_SECONDS).done:
                progress(tr("Waiting for the encoding"), 0)  # raises if cancelled
            if encoding_future.result() is None:
                raise
        return run_job(progress, encoding_future.result())

    return run_job


def _prompt_for_encoding(
    parent: QWidget, error: EncodingError, on_finished: Callable[[str | None], object]
) -> None:
    title = QCoreApplication.translate("EncodingComboBox", "Which encoding?")
    dialog, combo_box = PromptDialog(parent, title, localize_error(error)), EncodingComboBox()
    combo_box.removeItem(0)
    dialog.body.addWidget(combo_box)
    dialog.add_buttons(QCoreApplication.translate("EncodingComboBox", "Read again"))
    dialog.finished.connect(
        lambda accepted: on_finished(combo_box.currentData() if accepted else None)
    )
    dialog.open()
