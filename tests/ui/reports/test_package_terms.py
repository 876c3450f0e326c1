from cat_tool.services.exchange.package_creation import PackageOptions, plan_package, write_package
from cat_tool.services.exchange.package_merge import merge_package
from cat_tool.services.projects.lifecycle import open_project
from cat_tool.ui.workspace.workspace import Workspace


def test_closing_package_records_pending_term(qtbot, make_project, tmp_path):
    project_path, path = make_project("Open the lid.", drafts=True), tmp_path / "package.catproj"
    with open_project(project_path) as project:
        write_package(project, plan_package(project, PackageOptions()), path)
    with open_project(path) as package:
        workspace = Workspace(package)
        workspace.tasks.submit_write(lambda: package.memory.upsert_term("lid", "tapa"))
        workspace.close()
    with open_project(project_path) as project:
        merge_package(project, path)
        assert [term[1:3] for term in project.memory.get_terms()] == [("lid", "tapa")]
