from tests.qa.conftest import dictionary_path  # noqa: F401
from tests.window_fixtures import launch_window, make_project, open_editor  # noqa: F401
