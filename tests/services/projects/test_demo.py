from cat_tool.qa.checker import QAChecker
from cat_tool.services.editing.quality_checks import load_glossary
from cat_tool.services.editing.segment_edits import confirm_segment
from cat_tool.services.editing.term_candidates import find_term_candidates
from cat_tool.services.projects.demo import create_demo, get_demo_hint
from cat_tool.services.projects.lifecycle import open_project


def test_create_demo_returns_independent_project():
    with open_project(create_demo()) as first:
        assert "segment 3" in get_demo_hint(first)
        assert "feed roller" in first.get_segment_by_number(3).source
        confirm_segment(
            first,
            first.get_segment_by_number(3).id,
            "Limpie el rodillo de arrastre una vez al mes.",
        )
        assert get_demo_hint(first) is None
        with open_project(create_demo()) as second:
            assert second.memory.get_counts().unit_count > 500
            assert second.memory.search_units("arrastre una") == []
        assert first.get_totals().confirmed_count == 1


def test_demo_memory_passes_checks_and_yields_term_candidate():
    with open_project(create_demo()) as project:
        checker, row = (
            QAChecker("en", "es", load_glossary(project)),
            project.get_segment_by_number(1),
        )
        rows = [
            row._replace(source=unit.source, target=unit.target)
            for unit in project.memory.stream_texts()
        ]
        assert [
            (row.source, issues) for row in rows if (issues := checker.check_segment(row))
        ] == []
        suggested = [candidate.text for candidate in find_term_candidates(project)]
        assert suggested[0] == "feed roller"
        assert "rear cover" not in suggested
