"""Second format: filter and unit ids, retired segments, term changes and QA issue codes"""

import hashlib
import json
import re

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

_MARKS = {
    "a full stop": ".",
    "a question mark": "?",
    "an exclamation mark": "!",
    "a colon": ":",
    "an ellipsis": "…",
}
_TERM_LIST = r"“(.*)”(?: or ([\d,]+) more)?"
# The messages of format 1, as patterns by check id and code. The first match wins.
_PATTERNS = {
    "empty": {"target-empty": "There is no translation"},
    "tags": {
        "tag-missing": r"Cannot be exported: tag (\S+) is missing",
        "tag-repeated": r"Cannot be exported: tag (\S+) is repeated",
        "tag-extra": r"Cannot be exported: tag (\S+) is not in the source",
        "tag-order": r"Cannot be exported: tag (\S+) comes before (\S+)",
        "tag-overlap": r"Cannot be exported: tag (\S+) comes before (\S+), so the two pairs .*",
    },
    "placeholders": {
        "placeholder-missing": "The placeholder (.*) is missing",
        "placeholder-repeated": "The placeholder (.*) is repeated",
        "placeholder-extra": "The placeholder (.*) is not in the source",
        "placeholder-order": "The placeholders are filled in order, which must stay (.*)",
    },
    "numbers": {
        "number-notation": "(.*) means another amount in the target language: write (.*)",
        "number-missing": "The source says (.*), the target does not",
        "number-extra": "The target says (.*), the source does not",
        "number-sign": r"The source says -(\d+), the target \d+",
        "number-mismatch": "The source says (.*), the target (.*)",
    },
    "terms": {
        "term-missing": f"The glossary translates “(.*?)” as {_TERM_LIST}",
        "term-forbidden": f"“(.*?)” is forbidden for “(.*?)”(?:: use {_TERM_LIST})?",
    },
    "untranslated": {"target-copied": "The target is the same as the source"},
    "length": {"length-exceeded": r"(\d+) characters, but the limit is (-?\d+)"},
    "reading-speed": {
        "reading-speed-exceeded": r"Too fast to read: (\d+) characters, but (\S+) s allow (\d+)"
    },
    "spacing": {
        "space-doubled": "Two spaces in a row",
        "space-before-punctuation": "A space before a comma or a full stop",
        "space-missing-after-comma": "No space after a comma",
        "space-leading-extra": "Only the target starts with a space",
        "space-leading-missing": "Only the source starts with a space",
        "space-trailing-extra": "Only the target ends with a space",
        "space-trailing-missing": "Only the source ends with a space",
    },
    "punctuation": {
        "punctuation-missing": "Only the source ends with (.*)",
        "punctuation-extra": "Only the target ends with (.*)",
        "punctuation-mismatch": "The source ends with (.*), the target with (.*)",
    },
    "doubled": {"word-doubled": "“(.*)” is written twice"},
    "inconsistent": {"target-inconsistent": "The same source is translated elsewhere as “(.*)”"},
    "spelling": {"word-misspelled": "“(.*)” is not in the dictionary"},
}


def upgrade() -> None:
    op.create_table(
        "extractions",
        sa.Column("document_id", sa.Text, primary_key=True),
        sa.Column("filter_id", sa.Text, nullable=False),
        sa.Column("filter_version", sa.Integer, nullable=False),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("units", sa.Text, nullable=False),
    )
    op.add_column("confirmations", sa.Column("base_digest", sa.Text))
    op.create_table(
        "retired_segments",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("document_id", sa.Text, nullable=False),
        sa.Column("words", sa.Integer, nullable=False),
        sa.Column("confirmed", sa.Boolean, nullable=False),
        sa.Column("withheld", sa.Boolean, nullable=False),
        sa.Column("band", sa.Text),
        sa.Column("origin", sa.Text),
        sa.Column("score", sa.Integer),
    )
    op.create_table(
        "term_changes",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("change", sa.Text, nullable=False),
    )
    _convert_returned_terms(op.get_bind())
    _convert_ignored_issues(op.get_bind())


def _convert_returned_terms(connection: sa.Connection) -> None:
    """A format 1 return package does not say which terms are new, so all count as additions."""
    sender_count = connection.exec_driver_sql(
        "SELECT count(*) FROM settings, json_each(settings.value) "
        "WHERE settings.key = 'handed' AND json_valid(settings.value)"
    ).scalar_one()
    if sender_count < 2:
        return
    entries: dict[str, list[dict[str, object]]] = {}
    query = "SELECT source, target, forbidden, note FROM packed_terms"
    for source, target, forbidden, note in connection.exec_driver_sql(query).all():
        term = {"source": source, "target": target, "forbidden": bool(forbidden), "note": note}
        entries.setdefault(str(source).casefold(), []).append(term)
    for terms in entries.values():
        change = json.dumps({"old": [], "new": terms}, default=str)
        # Each merge upgrades its own snapshot of the file, and must arrive at the same ids.
        change_id = hashlib.sha256(change.encode()).hexdigest()[:16]
        statement = "INSERT INTO term_changes VALUES (?, 'sent', ?)"
        connection.exec_driver_sql(statement, (change_id, change))


def _convert_ignored_issues(connection: sa.Connection) -> None:
    """Replace each English message with a JSON array of its code and parameters."""
    statement = sa.text(
        "UPDATE OR REPLACE dismissed_checks SET fingerprint = :fingerprint"
        ' WHERE segment_id = :segment_id AND "check" = :check_id AND fingerprint = :message'
    )
    query = sa.text('SELECT segment_id, "check", fingerprint FROM dismissed_checks')
    for segment_id, check_id, message in connection.execute(query).all():
        if fingerprint := _convert_message(check_id, str(message)):
            key = {"segment_id": segment_id, "check_id": check_id, "message": message}
            connection.execute(statement, {**key, "fingerprint": fingerprint})


def _convert_message(check_id: str, message: str) -> str | None:
    for code, pattern in _PATTERNS.get(check_id, {}).items():
        if match := re.fullmatch(pattern, message, re.DOTALL):
            parameters = list(match.groups())
            if check_id == "punctuation":
                parameters = [_MARKS.get(name, name) for name in parameters]
            elif check_id == "terms":
                *parameters, targets, omitted_count = parameters
                parameters.append((omitted_count or "0").replace(",", ""))
                parameters += targets.split("” or “") if targets else []
            return json.dumps([code, *parameters], ensure_ascii=False)
    return None
