"""Hypothesis state machine that compares a project and its memory with a reference model."""

import tempfile
from itertools import count
from pathlib import Path
from typing import NamedTuple

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from cat_tool.core.errors import UserError
from cat_tool.services.editing.segment_edits import PropagationMode, confirm_segment, save_target
from cat_tool.services.editing.split_join import join_segments, split_segment
from cat_tool.services.editing.undo_redo import redo_operation, undo_operation
from cat_tool.services.exchange.document_export import export_documents
from cat_tool.services.exchange.package_creation import PackageOptions, plan_package, write_package
from cat_tool.services.exchange.package_merge import merge_package
from cat_tool.services.projects.lifecycle import create_project, open_project

PARAGRAPHS = [["Open door.", "Shut window."], ["Open door."], ["Lift cover.", "Open door."]]
POSITIONS = st.integers(0, 20)


class ModelRow(NamedTuple):
    key: int
    paragraph: int
    source: str
    target: str = ""
    confirmed: bool = False
    tm_target: str | None = None
    propagated_from: int | None = None


class EditingStateMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.temporary_directory = tempfile.TemporaryDirectory()
        self.directory = Path(self.temporary_directory.name)
        self.serial_numbers = count()
        self.rows = [
            ModelRow(next(self.serial_numbers), paragraph, source)
            for paragraph, sources in enumerate(PARAGRAPHS)
            for source in sources
        ]
        self.undo_records, self.redo_records = [], []  # entries: (rows before, rows after)
        (self.directory / "a.txt").write_text("\n\n".join(map(" ".join, PARAGRAPHS)))
        path = create_project(self.directory / "a.catproj", [self.directory / "a.txt"], "en", "es")
        self.project = open_project(path)

    def teardown(self):
        self.project.close()
        self.temporary_directory.cleanup()

    def select_row(self, position):
        index = position % len(self.rows)
        return index, self.rows[index], self.project.get_segment_by_number(index + 1).id

    def record_operation(self, rows):
        self.undo_records.append((self.rows, rows))
        self.rows, self.redo_records = rows, []

    def splice_rows(self, index, removed_count, *new_rows):
        return [*self.rows[:index], *new_rows, *self.rows[index + removed_count :]]

    def edit_model_row(self, index, row):
        text = f"t{next(self.serial_numbers)}"
        self.rows = self.splice_rows(
            index, 1, row._replace(target=text, confirmed=False, propagated_from=None)
        )
        return text

    @rule(position=POSITIONS)
    def type_target(self, position):
        index, row, segment_id = self.select_row(position)
        save_target(self.project, segment_id, self.edit_model_row(index, row))

    @rule(position=POSITIONS, propagate=st.sampled_from(PropagationMode))
    def confirm_row(self, position, propagate):
        index, row, segment_id = self.select_row(position)
        text = self.edit_model_row(index, row)
        confirm_segment(self.project, segment_id, text, propagate=propagate)

        def compute_expected_row(candidate):
            if candidate.key == row.key:
                return candidate._replace(confirmed=True, tm_target=text)
            should_propagate = {
                PropagationMode.NONE: False,
                PropagationMode.DEPENDENT: not candidate.target
                or candidate.propagated_from == row.key,
                PropagationMode.ALL: True,
            }[propagate]
            if should_propagate and candidate.source == row.source:
                return candidate._replace(
                    target=text, confirmed=True, tm_target=None, propagated_from=row.key
                )
            return candidate

        self.record_operation(list(map(compute_expected_row, self.rows)))

    @rule(position=POSITIONS)
    def split_row(self, position):
        index, row, segment_id = self.select_row(position)
        first, _, remainder = row.source.partition(" ")
        if remainder:
            split_segment(self.project, segment_id, len(first))
            parts = (
                ModelRow(*row[:2], first, row.target),
                ModelRow(next(self.serial_numbers), row.paragraph, remainder),
            )
            self.record_operation(self.splice_rows(index, 1, *parts))

    @rule(position=POSITIONS)
    def join_rows(self, position):
        index, row, segment_id = self.select_row(position)
        for next_row in self.rows[index + 1 : index + 2]:
            if next_row.paragraph == row.paragraph:
                join_segments(self.project, segment_id)
                target = f"{row.target} {next_row.target}".strip()
                joined = ModelRow(*row[:2], f"{row.source} {next_row.source}", target)
                expected_row = self.find_split_original([row, next_row]) or joined
                self.record_operation(self.splice_rows(index, 2, expected_row))

    def find_split_original(self, parts):
        for before, after in reversed(self.undo_records):
            if len(after) > len(before) and [row for row in after if row not in before] == parts:
                return next(row for row in before if row not in after)
        return None

    @precondition(lambda self: self.undo_records)
    @rule()
    def undo_edit(self):
        self.revert_edit(undo_operation, self.undo_records, self.redo_records)

    @precondition(lambda self: self.redo_records)
    @rule()
    def redo_edit(self):
        self.revert_edit(redo_operation, self.redo_records, self.undo_records)

    def revert_edit(self, revert_function, stack, opposite_stack):
        before, after = stack.pop()
        old_rows = [row for row in before if row not in after]
        new_rows = [row for row in after if row not in before]
        rows_by_key = {row.key: row for row in self.rows}
        intact_keys = [
            row.key
            for row in new_rows
            if row.key in rows_by_key
            and rows_by_key[row.key].source == row.source
            and rows_by_key[row.key].target in ("", row.target)
        ]
        try:
            revert_function(self.project)
        except UserError:
            assert len(old_rows) != len(new_rows)
            assert len(intact_keys) < len(new_rows)
            return
        if len(old_rows) == len(new_rows):
            reverted = {row.key: row for row in old_rows if row.key in intact_keys}
            rows = [reverted.get(row.key, row) for row in self.rows]
        else:
            assert len(intact_keys) == len(new_rows)
            rows = self.splice_rows(
                self.rows.index(rows_by_key[intact_keys[0]]), len(new_rows), *old_rows
            )
        opposite_stack.append((self.rows, rows))
        self.rows = rows

    @rule(position=POSITIONS)
    def merge_edit(self, position):
        index, row, segment_id = self.select_row(position)
        text = f"m{next(self.serial_numbers)}"
        path = self.directory / f"{text}.catproj"
        write_package(
            self.project, plan_package(self.project, PackageOptions(include_matches=False)), path
        )
        with open_project(path) as package:
            confirm_segment(package, segment_id, text, propagate=PropagationMode.NONE)
        assert [merge_package(self.project, path)[:2] for _ in range(2)] == [(1, 0), (0, 0)]
        self.rows = self.splice_rows(index, 1, ModelRow(*row[:3], text, True, text))
        self.undo_records, self.redo_records = [], []

    @rule()
    def reopen_project(self):
        self.project.close()
        self.project = open_project(self.project.path)
        self.undo_records, self.redo_records = [], []
        [path] = export_documents(self.project, self.directory / "out", allow_unfinished=True)
        assert (
            path.read_text().split()
            == " ".join(row.target or row.source for row in self.rows).split()
        )

    @invariant()
    def assert_project_matches_model(self):
        assert [
            (segment.number, segment.source, segment.target, segment.status.is_confirmed)
            for segment in self.project.list_segments()
        ] == [
            (number, row.source, row.target, row.confirmed)
            for number, row in enumerate(self.rows, 1)
        ]

    @invariant()
    def assert_memory_matches_model(self):
        assert sorted(
            (unit.source, unit.target) for unit in self.project.memory.stream_texts()
        ) == sorted((row.source, row.tm_target) for row in self.rows if row.tm_target)
