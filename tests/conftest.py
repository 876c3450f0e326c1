import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_directory():
    """Return the directory of external test data, or skip the test if it is missing."""
    directory = Path(__file__).parents[2] / "shared"
    if not directory.is_dir():
        pytest.skip("requires the external data in ../shared")
    return directory


@pytest.fixture(autouse=True)
def home_directory(tmp_path_factory, monkeypatch):
    """Isolate every test from the user's data and settings."""
    directory = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CAT_TOOL_HOME", str(directory))
    return directory


@pytest.fixture(autouse=True)
def garbage_collection_timer(request):
    """Run garbage collection in Qt tests as the application does."""
    if "qapp" in request.fixturenames:
        from cat_tool.ui.app.garbage_collection import GarbageCollectionTimer

        request.node.gc_timer = GarbageCollectionTimer(request.getfixturevalue("qapp"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Collect garbage after fixture teardown, so that no other thread finalizes the fixtures."""
    outcome = yield
    if gc_timer := vars(item).pop("gc_timer", None):
        from PySide6.QtCore import QCoreApplication, QEvent

        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc_timer.close()
    return outcome
