from tests.window_fixtures import launch_window, make_project, open_editor  # noqa: F401
