"""The input and output types of a QA check."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cat_tool.qa.issue_types import ISSUE_TYPES, Severity
from cat_tool.tm.glossary import Glossary
from translations_db.records.project import Segment

OBJECT_REPLACEMENT = "\ufffc"  # replaces a placeholder tag, such as an image or a field


class QAIssue(NamedTuple):
    """A QA issue. `code` is a key of `ISSUE_TYPES`."""

    code: str
    parameters: tuple[str, ...]

    @property
    def check_id(self) -> str:
        return ISSUE_TYPES[self.code].check_id

    @property
    def severity(self) -> Severity:
        return ISSUE_TYPES[self.code].severity

    @property
    def message(self) -> str:
        return ISSUE_TYPES[self.code].format_message(*self.parameters)

    @property
    def fingerprint(self) -> str:
        """The stored key of an ignored issue, independent of the message's wording."""
        return json.dumps([self.code, *self.parameters], ensure_ascii=False)


class CheckInput(NamedTuple):
    """A segment to check; `source` and `target` are the output of `get_checkable_text`."""

    segment: Segment
    source: str
    target: str
    source_lang: str
    target_lang: str
    glossary: Glossary


CheckFunction = Callable[[CheckInput], Iterable[QAIssue]]


def create_issue(code: str, *parameters: str | int) -> QAIssue:
    return QAIssue(code, tuple(map(str, parameters)))
