import pytest

from cat_tool.core.errors import UserError
from cat_tool.core.user_profile import User
from cat_tool.services.editing import segment_edits
from cat_tool.services.editing.segment_edits import PropagationMode, confirm_segment, save_target
from cat_tool.services.editing.split_join import join_segments, split_segment
from cat_tool.services.editing.undo_redo import redo_operation, undo_operation
from translations_db.project.filters import SegmentFilter
from translations_db.records.enums import Role, Status
from translations_db.records.memory import compute_context_hash
from translations_db.records.project import SegmentDraft


@pytest.fixture
def project(project_factory):
    return project_factory("Open it. Close it.\n\nOpen it.\n\nOpen it.\n")


@pytest.fixture
def segment_ids(project):
    return [segment.id for segment in project.list_segments()]


def list_targets(project):
    return [segment.target for segment in project.list_segments()]


def list_memory_units(project):
    return [(unit.source, unit.target) for unit in project.memory.stream_texts()]


def test_reconfirm_replaces_memory_unit(project, segment_ids):
    confirm_segment(project, segment_ids[1], "Sierra.")
    confirm_segment(project, segment_ids[1], "Cierra.")
    assert list_memory_units(project) == [("Close it.", "Cierra.")]
    [unit] = project.memory.stream_own_units()
    assert (unit.author, unit.context) == ("translator-a", compute_context_hash("Open it."))


def test_save_target_keeps_draft_and_skips_memory_and_history(project, segment_ids):
    project.store_drafts({segment_ids[1]: SegmentDraft("dos", "phrase")})
    save_target(project, segment_ids[1], "do")
    assert project.store_drafts({segment_ids[1]: SegmentDraft("tres", "phrase")}) == []
    segment = project.get_segment(segment_ids[1])
    assert (segment.draft, segment.target) == ("dos", "do")
    assert list_memory_units(project) == project.list_history(segment_ids[1]) == []


def test_first_draft_is_last_draft_before_any_confirmation(project, segment_ids):
    project.store_drafts({segment_ids[1]: SegmentDraft("before an import", "phrase")})
    project.store_drafts({segment_ids[1]: SegmentDraft("after it", "phrase")})
    confirm_segment(project, segment_ids[0], "Ábrelo.")
    project.store_drafts({segment_ids[1]: SegmentDraft("after learning", "phrase")})
    segment = project.get_segment(segment_ids[1])
    assert (segment.first_draft, segment.draft) == ("after it", "after learning")


def test_overwritten_target_is_erased_from_file(project, segment_ids):
    save_target(project, segment_ids[1], "a regrettable remark " * 400)
    confirm_segment(project, segment_ids[1], "Cierra.")
    assert b"regrettable" not in project.path.read_bytes()


def test_inserted_match_becomes_base_draft(project, segment_ids):
    project.store_drafts({segment_ids[1]: SegmentDraft("uno", "phrase")})
    save_target(project, segment_ids[1], "Ciérralo.", SegmentDraft("Ciérralo.", "fuzzy", 88))
    segment = project.get_segment(segment_ids[1])
    assert (segment.first_draft, segment.draft, segment.score) == ("uno", "Ciérralo.", 88)


def test_save_target_resets_confirmed_status(project, segment_ids):
    confirm_segment(project, segment_ids[1], "Cierra.")
    assert save_target(project, segment_ids[1], "Cierra.") == []
    assert project.get_segment(segment_ids[1]).status is Status.TRANSLATED
    save_target(project, segment_ids[1], "Cierr")
    assert project.get_segment(segment_ids[1]).status is Status.DRAFT
    assert list_memory_units(project) == [("Close it.", "Cierra.")]


def test_propagation_skips_independent_repetition_unless_all(project, segment_ids):
    assert set(confirm_segment(project, segment_ids[0], "Abre.")) == {
        segment_ids[0],
        segment_ids[2],
        segment_ids[3],
    }
    assert list_memory_units(project) == [("Open it.", "Abre.")]
    confirm_segment(project, segment_ids[2], "Ábrela.")
    confirm_segment(project, segment_ids[0], "Ábrelo.")
    assert list_targets(project) == ["Ábrelo.", "", "Ábrela.", "Ábrelo."]
    confirm_segment(project, segment_ids[0], "Ábrelo.", propagate=PropagationMode.ALL)
    assert list_targets(project) == ["Ábrelo.", "", "Ábrelo.", "Ábrelo."]
    assert list_memory_units(project) == [("Open it.", "Ábrelo.")]


def test_propagation_skips_edited_and_locked_segments(project, segment_ids):
    save_target(project, segment_ids[2], "Ábre")
    segment_edits.set_locked(project, [segment_ids[3]], True)
    confirm_segment(project, segment_ids[0], "Abre.")
    assert list_targets(project) == ["Abre.", "", "Ábre", ""]


def test_propagation_to_other_context_stays_unconfirmed(project_factory):
    entry = 'msgctxt "{}"\nmsgid "Open"\nmsgstr ""\n\n'
    project = project_factory(entry.format("verb") + entry.format("state"), "app.po")
    confirm_segment(project, project.get_segment_by_number(1).id, "Abrir")
    assert (project.get_segment_by_number(2).target, project.get_segment_by_number(2).status) == (
        "Abrir",
        Status.DRAFT,
    )


def test_undo_confirm_keeps_target_and_deletes_memory_unit(project, segment_ids):
    confirm_segment(project, segment_ids[0], "Abre.")
    undo_operation(project)
    assert (list_targets(project), list_memory_units(project)) == (["Abre.", "", "", ""], [])
    assert project.get_totals().confirmed_count == 0
    redo_operation(project)
    assert (project.get_totals().confirmed_count, list_memory_units(project)) == (
        3,
        [("Open it.", "Abre.")],
    )


def test_undo_preserves_later_edits(project, segment_ids):
    confirm_segment(project, segment_ids[0], "Abre.")
    save_target(project, segment_ids[3], "Mío")
    undo_operation(project)
    assert list_targets(project) == ["Abre.", "", "", "Mío"]


def test_confirm_rejects_locked_segment_and_empty_target(project, segment_ids):
    segment_edits.set_locked(project, [segment_ids[0]], True)
    with pytest.raises(UserError, match="segment 1 is locked"):
        confirm_segment(project, segment_ids[0], "Abre.")
    with pytest.raises(UserError, match="segment 2 has no translation"):
        confirm_segment(project, segment_ids[1], " ")
    assert list_targets(project) == [""] * 4


def test_confirm_segments_skips_locked_and_empty(project, segment_ids):
    project.store_drafts(
        {segment_id: SegmentDraft("x", "exact", 100) for segment_id in segment_ids[:3]}
    )
    segment_edits.set_locked(project, [segment_ids[2]], True)
    assert set(segment_edits.confirm_segments(project, segment_ids)) == set(segment_ids[:2])
    assert (
        project.find_next_unconfirmed_number()
        == project.find_next_unconfirmed_number(after_number=4)
        == 4
    )
    assert len(list_memory_units(project)) == 2


def test_approve_replaces_rejected_translation(project, segment_ids):
    confirm_segment(project, segment_ids[1], "Sierra.")
    project.user = User("reviewer-a", Role.REVIEWER)
    segment_edits.reject_segment(project, segment_ids[1], "That is a saw")
    assert (list_memory_units(project), project.get_segment(segment_ids[1]).comment_count) == (
        [],
        1,
    )
    segment_edits.approve_segment(project, segment_ids[1], "Cierra.")
    assert list_memory_units(project) == [("Close it.", "Cierra.")]
    assert [(change.action, change.role) for change in project.list_history(segment_ids[1])] == [
        ("confirm", Role.TRANSLATOR),
        ("reject", Role.REVIEWER),
        ("approve", Role.REVIEWER),
    ]


def test_approve_propagates_to_repetitions(project, segment_ids):
    confirm_segment(project, segment_ids[0], "Abre.")
    segment_edits.approve_segment(project, segment_ids[0])
    confirm_segment(project, segment_ids[0], "Abre.")
    assert project.find_segment_numbers(SegmentFilter(statuses=[Status.APPROVED])) == [1, 3, 4]


def test_confirm_writes_already_confirmed_segment_to_memory(project_factory):
    project = project_factory('msgid "Open"\nmsgstr "Abrir"\n', "app.po")
    for _ in range(2):
        confirm_segment(project, project.get_segment_by_number(1).id, "Abrir")
        assert list_memory_units(project) == [("Open", "Abrir")]
        project.memory.delete_units([unit.id for unit in project.memory.stream_texts()])


def test_restore_target_appends_history_entry(project, segment_ids):
    confirm_segment(project, segment_ids[1], "uno")
    confirm_segment(project, segment_ids[1], "dos")
    segment_edits.restore_target(
        project, segment_ids[1], project.list_history(segment_ids[1])[0].id
    )
    assert [change.target for change in project.list_history(segment_ids[1])] == [
        "uno",
        "dos",
        "uno",
    ]


def test_join_and_split_preserve_targets_and_comments(project, segment_ids):
    confirm_segment(project, segment_ids[0], "Abre.", propagate=PropagationMode.NONE)
    confirm_segment(project, segment_ids[1], "Cierra.")
    segment_edits.add_comment(project, segment_ids[1], "Formal?")
    join_segments(project, segment_ids[0])
    joined = project.get_segment_by_number(1)
    assert (joined.source, joined.target) == ("Open it. Close it.", "Abre. Cierra.")
    assert (joined.status, joined.comment_count, joined.word_count) == (Status.DRAFT, 1, 4)
    split_segment(project, segment_ids[0], 5)
    assert [(row.number, row.source) for row in project.list_segments(1, 3)] == [
        (1, "Open"),
        (2, "it. Close it."),
        (3, "Open it."),
    ]
    undo_operation(project)
    undo_operation(project)
    assert (list_targets(project)[:2], len(list_memory_units(project))) == (["Abre.", "Cierra."], 2)


def test_join_after_split_restores_original_segment(project_factory):
    project = project_factory("<p>Open the file and <b>save</b> it.</p>", "guide.html")
    segment_id = project.get_segment_by_number(1).id
    confirm_segment(
        project, segment_id, "Abre el archivo y <1>guárdalo</1>.", SegmentDraft("Abrir.", "phrase")
    )
    before = project.get_segment(segment_id), list_memory_units(project)
    split_segment(project, segment_id, 14)
    project.store_drafts(
        {project.get_segment_by_number(2).id: SegmentDraft("y salvarlo.", "phrase")}
    )
    join_segments(project, segment_id)
    [after] = project.list_segments()
    assert (after._replace(version=before[0].version), list_memory_units(project)) == before


@pytest.mark.parametrize(
    ("typed", "target", "draft"),
    [
        ({0: "Abre y cierra."}, "Abre y cierra.", "Abrir."),
        ({1: "Cierra."}, "Abrir. Cierra.", "Abrir. Cerrar."),
        ({}, "", None),
    ],
)
def test_join_omits_trailing_unedited_draft(project, segment_ids, typed, target, draft):
    project.store_drafts(
        {
            segment_ids[0]: SegmentDraft("Abrir.", "phrase"),
            segment_ids[1]: SegmentDraft("Cerrar.", "phrase"),
        }
    )
    for index, text in typed.items():
        save_target(project, segment_ids[index], text)
    join_segments(project, segment_ids[0])
    assert (
        project.get_segment(segment_ids[0]).target,
        project.get_segment(segment_ids[0]).draft,
    ) == (
        target,
        draft,
    )


def test_join_preserves_edits_made_after_split(project, segment_ids):
    confirm_segment(project, segment_ids[1], "Ciérralo.")
    split_segment(project, segment_ids[1], 6)
    save_target(project, project.get_segment_by_number(3).id, "Ya.")
    join_segments(project, segment_ids[1])
    assert project.get_segment(segment_ids[1]).target == "Ciérralo. Ya."
    confirm_segment(project, segment_ids[1], "Ciérralo.")
    split_segment(project, segment_ids[1], 6)
    segment_edits.reject_segment(project, segment_ids[1], "")
    join_segments(project, segment_ids[1])
    assert project.get_segment(segment_ids[1]).status is Status.DRAFT


def test_undo_join_restores_comments_per_segment(project, segment_ids):
    segment_edits.add_comment(project, segment_ids[1], "Formal?")
    join_segments(project, segment_ids[0])
    undo_operation(project)
    assert [row.comment_count for row in project.list_segments(1, 2)] == [0, 1]


def test_join_rejects_paragraph_boundary(project, segment_ids):
    with pytest.raises(UserError, match="ends its paragraph"):
        join_segments(project, segment_ids[1])


def test_undo_rejects_split_with_later_edits(project, segment_ids):
    split_segment(project, segment_ids[0], 5)
    save_target(project, project.get_segment_by_number(2).id, "lo")
    with pytest.raises(UserError, match="edited since"):
        undo_operation(project)
    assert project.get_segment_by_number(2).target == "lo"


def test_segment_filter_matches_text_comments_and_status(project, segment_ids):
    confirm_segment(project, segment_ids[1], "CIÉRRA<1/>LO 100%")
    segment_edits.add_comment(project, segment_ids[2], "?")
    assert project.find_segment_numbers(SegmentFilter(text="ciérralo")) == [2]
    assert project.find_segment_numbers(SegmentFilter(text="0%")) == [2]
    assert project.find_segment_numbers(SegmentFilter(text="o_en")) == []
    assert project.find_segment_numbers(SegmentFilter(commented=True)) == [3]
    assert project.find_segment_numbers(SegmentFilter(statuses=[Status.NEW], text="open")) == [
        1,
        3,
        4,
    ]
    untouched = [row.number for row in project.list_segments() if row.is_untouched]
    assert project.find_segment_numbers(SegmentFilter(untouched=True)) == untouched == [1, 3, 4]
