from contextlib import ExitStack
from itertools import count

import pytest

from cat_tool.core.user_profile import User
from cat_tool.services.projects.lifecycle import create_project, open_project


@pytest.fixture
def project_factory(tmp_path):
    """Return a function that creates and opens an en-es project with one document."""
    numbers = count(1)
    with ExitStack() as projects:

        def create_test_project(content, name="guide.txt", **options):
            document = tmp_path / name
            document.write_bytes(content.encode())
            path = tmp_path / f"job-{next(numbers)}.catproj"
            create_project(path, [document], "en", "es", **options)
            return projects.enter_context(open_project(path, User("translator-a")))

        yield create_test_project
