"""Application start-up: translations, the exception hook and the main window."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QLocale, QTranslator
from PySide6.QtWidgets import QApplication

from cat_tool.core.user_profile import APPLICATION_NAME, get_data_directory, get_settings_directory
from cat_tool.ui.app.garbage_collection import GarbageCollectionTimer
from cat_tool.ui.app.main_window import MainWindow
from cat_tool.ui.widgets.tasks import MainThreadDispatcher
from cat_tool.ui.widgets.theme import load_application_icon

# Each call between Qt and Python can wait this long for the GIL, and one repaint makes hundreds of
# calls. The default of 5 ms delays typing during an import.
_THREAD_SWITCH_SECONDS = 0.0002


def run_application(path: Path | None = None) -> int:
    """Open the main window with `path`, run the event loop and return its exit status."""
    application = QApplication([APPLICATION_NAME])
    window = open_window(application, path)
    _install_exception_hook(window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return application.exec()


def open_window(application: QApplication, path: Path | None) -> MainWindow:
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    GarbageCollectionTimer(application)
    application.setDesktopFileName(APPLICATION_NAME)
    application.setWindowIcon(load_application_icon())
    _install_translations(application)
    window = MainWindow()
    if path:
        window.open_paths([path])
    window.show()
    return window


def _install_translations(application: QApplication) -> None:
    """Install the system locale's translation in `application`, if one exists.

    Qt's own translation is installed only together with it.
    """
    application_translator, qt_translator = QTranslator(application), QTranslator(application)
    if application_translator.load(QLocale(), APPLICATION_NAME, "_", str(get_settings_directory())):
        application.installTranslator(application_translator)
        qt_directory = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if qt_translator.load(QLocale(), "qtbase", "_", qt_directory):
            application.installTranslator(qt_translator)


def _install_exception_hook(window: MainWindow) -> None:
    previous_hook, dispatcher = sys.excepthook, MainThreadDispatcher(window)
    message = QApplication.translate(
        "MainWindow", "Something went wrong inside cat-tool. A log is in {}"
    )

    def report_exception(*exception_info: object) -> None:
        previous_hook(*exception_info)  # type: ignore[arg-type]
        dispatcher.post_callback(
            lambda: window.show_error(message.format(get_data_directory("crashes")))
        )

    sys.excepthook = report_exception
