"""The header of a gettext catalog: languages, charset and plural forms."""

import codecs
import gettext
import re
from datetime import date
from typing import NamedTuple

from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from cat_tool.core import languages

_CHARSET = re.compile(rb"Content-Type:[^\n]*?charset=\s*([\w.:-]+)", re.I)
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_ENGLISH_PLURAL_RULE = "nplurals=2; plural=(n != 1);"


class PluralForm(NamedTuple):
    is_singular: bool  # whether this form translates `msgid` rather than `msgid_plural`
    example_counts: str  # the first values of n that select this form
    is_rare: bool  # selected by so few values that the text may omit the number


class CatalogHeader(NamedTuple):
    text: str = ""

    def get_field(self, name: str) -> str:
        match = re.search(rf"^{name}:(.*)", self.text, re.I | re.M)
        return match[1].strip() if match else ""

    def replace_field(self, name: str, value: str) -> CatalogHeader:
        """Return a copy with field `name` set to `value`, appending the field if it is missing."""
        line = f"{name}: {value}"
        text, replaced_count = re.subn(rf"(?im)^{name}:.*", lambda _: line, self.text, count=1)
        return CatalogHeader(text if replaced_count else f"{text.rstrip()}\n{line}\n".lstrip())

    def fill_placeholders(self) -> CatalogHeader:
        """Return a copy with xgettext's placeholder values replaced by non-personal values."""
        header = self
        for name, placeholder, value in (
            ("PO-Revision-Date", "YEAR-MO-DA", f"{date.today()} 00:00+0000"),
            ("Last-Translator", "FULL NAME", "Not specified"),
            ("Language-Team", "LANGUAGE <", "none"),
        ):
            if header.get_field(name).startswith(placeholder):
                header = header.replace_field(name, value)
        return header

    @property
    def source_lang(self) -> str | None:
        return languages.parse_language_code(self.get_field("X-Source-Language"))

    @property
    def target_lang(self) -> str | None:
        return languages.parse_language_code(self.get_field("Language"))

    def is_compatible_with(self, lang: str | None) -> bool:
        return not lang or not self.target_lang or languages.is_compatible(self.target_lang, lang)

    def get_plural_rule(self, lang: str | None) -> str:
        """Return the declared `Plural-Forms` if valid for `lang`, else the CLDR rule for `lang`."""
        declared_rule = self.get_field("Plural-Forms")
        if self.is_compatible_with(lang) and parse_plural_forms(declared_rule):
            return declared_rule
        lang = lang or self.target_lang or "en"
        for code in (lang.replace("-", "_"), languages.get_primary_language(lang)):
            try:
                return _remove_millions_form(get_plural(code).plural_forms)
            except UnknownLocaleError, ValueError:
                continue
        return _ENGLISH_PLURAL_RULE


def _remove_millions_form(rule: str) -> str:
    """Return `rule` without CLDR's plural form for whole millions in Romance languages.

    gettext catalogs do not have that form.
    """
    used_forms = [form for form in parse_plural_forms(rule) if form.example_counts]
    if len(used_forms) != 2 or "1000000" not in rule:
        return rule
    return (
        _ENGLISH_PLURAL_RULE
        if used_forms[0].example_counts == "1"
        else "nplurals=2; plural=(n > 1);"
    )


def parse_charset(data: bytes) -> str | None:
    """Return the codec declared in `data`, or None if it is missing, unknown or the `CHARSET`
    placeholder.
    """
    match = _CHARSET.search(data.replace(b'"\n"', b"").replace(b'"\r\n"', b""))
    try:
        return codecs.lookup(match[1].decode()).name if match else None
    except LookupError:
        return None


def parse_plural_forms(rule: str) -> list[PluralForm]:
    """Return the forms that `rule` defines, or [] if `rule` is invalid."""
    match = _PLURAL_FORMS.search(rule)
    if match is None:
        return []
    try:
        select_form = gettext.c2py(match[2].strip())
        form_indexes = [select_form(count) for count in range(130)]
    except ValueError, SyntaxError, ZeroDivisionError:
        return []
    forms = []
    for form_index in range(int(match[1])):
        counts = [
            count
            for count, selected_index in enumerate(form_indexes)
            if selected_index == form_index
        ]
        examples = ", ".join(map(str, counts[:3])) + ("…" if counts[3:] else "")
        forms.append(PluralForm(1 in counts and 2 not in counts, examples, len(counts) < 5))
    return forms
