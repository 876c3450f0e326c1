"""HTER: the translation edit rate (Snover et al. 2006) of a draft against its post-edit."""

from collections.abc import Iterator
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.ter import TER

from cat_engine.text.scripts import UNSPACED_SCRIPTS

UNSPACED_CHARACTER = regex.compile(rf"[{UNSPACED_SCRIPTS}\u3001-\u303f\u30fb\uff01-\uff65]")

# sacrebleu takes 15 s for 500 edited words, so longer texts are scored in chunks.
MAX_UNSPLIT_LENGTH = 200  # words
_MAX_CHUNK_LENGTH = 60

_STRICT_TER = TER(normalized=True, case_sensitive=True)
_DEFAULT_TER = TER()


class EditCount(NamedTuple):
    """The numerator and denominator of TER, so that segments can be summed."""

    edits: int
    tokens: int  # of the final text


def count_edits(draft: str, final: str) -> EditCount:
    """Count the TER edits from `draft` to `final`, including case and punctuation changes.

    The edit count can exceed the token count.
    """
    return _count_ter_edits(
        _STRICT_TER, split_unspaced_characters(draft), split_unspaced_characters(final)
    )


def count_published_edits(draft: str, final: str) -> EditCount:
    """Count the TER edits from `draft` to `final` as published research data sets do.

    The sacrebleu defaults apply, and the edit count is capped at the token count.
    """
    edits, tokens = _count_ter_edits(_DEFAULT_TER, draft, final)
    return EditCount(min(edits, tokens), tokens)


def split_unspaced_characters(text: str) -> str:
    """Surround each character of an unspaced script in `text` with spaces."""
    return text if text.isascii() else UNSPACED_CHARACTER.sub(r" \g<0> ", text)


def _count_ter_edits(metric: TER, draft: str, final: str) -> EditCount:
    if draft == final:  # skips the shift search; sacrebleu also tokenizes a reference twice
        return EditCount(0, len(metric.tokenizer(metric.tokenizer(final.rstrip())).split()))
    words = draft.split(), final.split()
    if max(map(len, words)) > MAX_UNSPLIT_LENGTH:
        chunk_counts = (
            _count_ter_edits(metric, " ".join(draft_chunk), " ".join(final_chunk))
            for draft_chunk, final_chunk in _split_into_chunks(*words)
        )
        return EditCount._make(map(sum, zip(*chunk_counts, strict=True)))
    score = metric.sentence_score(draft, [final])
    return EditCount(score.num_edits, round(score.ref_length))


def _split_into_chunks(draft: list[str], final: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Bisect `draft` and `final` recursively at points on their Levenshtein alignment."""
    half = (len(draft) + len(final)) // 2
    if half <= _MAX_CHUNK_LENGTH:
        yield draft, final
        return
    opcodes = Levenshtein.opcodes(draft, final)
    middle = next(opcode for opcode in opcodes if opcode.src_end + opcode.dest_end >= half)
    draft_length = middle.src_end - middle.src_start
    final_length = middle.dest_end - middle.dest_start
    fraction = (half - middle.src_start - middle.dest_start) / (draft_length + final_length)
    draft_index = middle.src_start + round(fraction * draft_length)
    final_index = middle.dest_start + round(fraction * final_length)
    yield from _split_into_chunks(draft[:draft_index], final[:final_index])
    yield from _split_into_chunks(draft[draft_index:], final[final_index:])
