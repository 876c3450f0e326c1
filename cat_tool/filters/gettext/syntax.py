"""Parse PO lines into entries, and serialize fields as PO lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr

_MAX_STRING_WIDTH = 77  # excluding quotes; the width at which gettext's tools wrap
_STRING = r'"((?:[^"\\]|\\.)*+)"'
_FIELD = re.compile(
    rf"(msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d+\s*\])?)?\s*((?:{_STRING}\s*)*+)(#.*)?"
)
_ESCAPE = re.compile(r"((?:\\[0-3][0-7]{0,2}|\\x[0-9a-fA-F]{1,2})+)|\\(.)")
_UNESCAPE_TABLE = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_ESCAPE_TABLE = str.maketrans(
    {character: f"\\{letter}" for letter, character in _UNESCAPE_TABLE.items()}
)
_ESCAPE_TABLE[0] = r"\000"


class Field(NamedTuple):
    text: str
    line_range: range


@dataclass
class CatalogEntry:
    """A PO entry. Line indexes are 0-based; obsolete (`#~`) lines belong to no entry."""

    comments: dict[int, str] = field(default_factory=dict)
    fields: dict[str, Field] = field(default_factory=dict)

    def get_text(self, keyword: str) -> str:
        return self.fields[keyword].text if keyword in self.fields else ""

    def get_comments(self, marker: str) -> list[str]:
        """Return the text of each comment that starts with `marker`, such as `#.`."""
        return [line[2:].strip() for line in self.comments.values() if line.startswith(marker)]

    @property
    def flags(self) -> list[str]:
        flags = (flag.strip() for line in self.get_comments("#,") for flag in line.split(","))
        return list(filter(None, flags))

    @property
    def target_fields(self) -> dict[str, Field]:
        return {
            keyword: value for keyword, value in self.fields.items() if keyword.startswith("msgstr")
        }

    @property
    def first_line_index(self) -> int:
        return next(iter(self.fields.values())).line_range.start

    @property
    def is_header(self) -> bool:
        return not self.get_text("msgid") and "msgctxt" not in self.fields


def split_lines(text: str) -> list[str]:
    """Split `text` at CR, LF and CRLF, keeping line endings. A form feed is not a line
    separator.
    """
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def parse_entries(lines: list[str], file_name: str, encoding: str) -> Iterator[CatalogEntry]:
    """Yield the entries in `lines`; `encoding` decodes numeric escapes."""
    entry, keyword, parts, start = CatalogEntry(), "", list[str](), 0
    end = 0
    for line_index, line in enumerate([*map(str.strip, lines), "#"]):
        if not line or line.startswith("domain "):
            continue
        is_comment = line.startswith("#")
        match = None if is_comment else _FIELD.fullmatch(line)
        if not is_comment and (match is None or not (match[1] or keyword)):
            message = tr(
                "{}, line {}: invalid PO syntax; expected a comment or a complete quoted string"
            )
            raise InvalidInputError(message.format(file_name, line_index + 1))
        if keyword and (match is None or match[1]):
            entry.fields[keyword] = Field(
                _unescape_string("".join(parts), encoding), range(start, end)
            )
            keyword = ""
            if entry.target_fields and (match is None or match[1] in ("msgid", "msgctxt")):
                yield entry
                entry = CatalogEntry()
        if match is None:
            _add_comment(entry, line_index, line)
            continue
        if match[1]:
            keyword, parts, start = "".join(match[1].split()), [], line_index
            _validate_field_order(
                entry, keyword, tr("{}, line {}").format(file_name, line_index + 1)
            )
        parts += re.findall(_STRING, match[2])
        end = line_index + 1
    if entry.fields:
        message = tr("{}, line {}: the file is truncated; expected msgstr")
        raise InvalidInputError(message.format(file_name, len(lines)))


def serialize_field(keyword: str, text: str) -> list[str]:
    """Return the escaped and wrapped PO lines for `keyword` and `text`, without line endings."""
    rows = [row for line in re.findall(r"[^\n]*\n|[^\n]+", text) for row in _wrap_line(line)]
    if len(rows) <= 1 and len(keyword) + len("".join(rows)) < _MAX_STRING_WIDTH:
        return [f'{keyword} "{"".join(rows)}"']
    return [f'{keyword} ""', *(f'"{row}"' for row in rows)]


def _add_comment(entry: CatalogEntry, line_index: int, line: str) -> None:
    if line.startswith("#~"):
        entry.comments.clear()
    else:
        entry.comments[line_index] = line


def _validate_field_order(entry: CatalogEntry, keyword: str, location: str) -> None:
    last_keyword = next(reversed(entry.fields), None)
    form_count = len(entry.target_fields)
    allowed_keywords = {
        None: ("msgctxt", "msgid"),
        "msgctxt": ("msgid",),
        "msgid": ("msgstr", "msgid_plural"),
        "msgstr": ("msgid",),
    }.get(last_keyword, (f"msgstr[{form_count}]",))
    if keyword not in allowed_keywords:
        expected = (
            tr("{} or {}").format(*allowed_keywords)
            if len(allowed_keywords) == 2
            else allowed_keywords[0]
        )
        message = tr("{}: expected {}, got {}")
        raise InvalidInputError(message.format(location, expected, keyword))


def _unescape_string(escaped_text: str, encoding: str) -> str:
    def decode_escape(match: re.Match[str]) -> str:
        if match[2]:
            return _UNESCAPE_TABLE.get(match[2], match[0])
        byte_escapes = match[1].split("\\")[1:]
        values = (
            int(digits[1:], 16) if digits[0] == "x" else int(digits, 8) for digits in byte_escapes
        )
        return bytes(values).decode(encoding, "replace")

    return _ESCAPE.sub(decode_escape, escaped_text) if "\\" in escaped_text else escaped_text


def _wrap_line(line: str) -> list[str]:
    rows = [""]
    for word in re.findall(r"[^ ]* +|[^ ]+", line.translate(_ESCAPE_TABLE)):
        if rows[-1] and len(rows[-1]) + len(word) > _MAX_STRING_WIDTH:
            rows.append("")
        rows[-1] += word
    return rows
