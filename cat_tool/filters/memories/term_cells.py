"""Parse synonyms, part-of-speech labels and do-not-translate markers in glossary cells."""

import re
from collections.abc import Iterator

from cat_tool.filters.entries import TermEntry

_MAX_SYNONYM_WORDS = 5
_DO_NOT_TRANSLATE = re.compile(
    r"[\[(<]?(DNT|(do not|don['’]t) translate|keep in English|no traducir|ne pas traduire"
    r"|nicht übersetzen|não traduzir|non tradurre)[\])>.]?",
    re.IGNORECASE,
)
_PART_OF_SPEECH = re.compile(
    r" ?[(\[](n\.|v\.|vb\.?|adj\.?|adv\.?|noun|verb|adjective|adverb|n?\.? ?[mf]\.)[)\]]$"
)
_SYNONYM_SEPARATOR = re.compile(r"[;；|]")
_SLASH = " / "


def expand_term(entry: TermEntry) -> Iterator[TermEntry]:
    """Yield a term for each combination of the source and target synonyms in `entry`.

    A part-of-speech label, such as "(v.)", becomes a note.
    """
    sources, targets = entry.source, entry.target
    if _DO_NOT_TRANSLATE.fullmatch(targets) and not _DO_NOT_TRANSLATE.fullmatch(sources):
        yield from (
            term._replace(target=term.source) for term in expand_term(entry._replace(target=""))
        )
        return
    if not ("/" in sources and "/" in targets):  # on both sides it is a part of the term
        sources, targets = sources.replace(_SLASH, ";"), targets.replace(_SLASH, ";")
    for source in _split_synonyms(sources) or [entry.source]:
        for target in _split_synonyms(targets) or [entry.target]:
            labels = [
                match[1] for text in (source, target) if (match := _PART_OF_SPEECH.search(text))
            ]
            note = "\n".join(filter(None, (*labels, entry.note)))
            yield TermEntry(_strip_label(source), _strip_label(target), entry.forbidden, note)


def _strip_label(text: str) -> str:
    return _PART_OF_SPEECH.sub("", text) or text


def _split_synonyms(text: str) -> list[str]:
    """Split `text` into synonyms; return [] if any exceeds `_MAX_SYNONYM_WORDS`."""
    parts = list(filter(None, map(str.strip, _SYNONYM_SEPARATOR.split(text))))
    return parts if all(len(part.split()) <= _MAX_SYNONYM_WORDS for part in parts) else []
