"""Stateful property test: after any edit sequence, project and memory match a reference model."""

from hypothesis import settings

from testing.editing_state_machine import EditingStateMachine

TestEditing = EditingStateMachine.TestCase
TestEditing.settings = settings(max_examples=25, stateful_step_count=25)
