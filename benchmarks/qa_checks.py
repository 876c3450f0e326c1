"""Benchmark the speed of QA checks and their issue rate on human translations.

python -m benchmarks.qa_checks [--split dev|test] [--show CHECK]

Every issue is counted, so the rate is an upper bound on false positives.
"""

import argparse
import time
from collections import Counter
from itertools import islice, pairwise

from benchmarks.harness import MANUALS_ES, Corpus, report_result
from cat_tool.core.tagged import escape_text
from cat_tool.filters.entries import TermEntry
from cat_tool.qa.checker import QAChecker
from cat_tool.services.editing.spell_checking import open_speller
from cat_tool.tm.glossary import Glossary
from translations_db.records.project import Segment


def load_segments(corpus, split):
    pairs = enumerate(corpus.read_pairs(split))
    return [
        Segment(str(n), n, "", n, escape_text(source), escape_text(target))
        for n, (source, target) in pairs
    ]


def measure_issue_rate(corpus, split, printed_checks):
    languages = corpus.source_lang, corpus.target_lang
    checker, speller = QAChecker(*languages), open_speller(languages[1])
    rows = load_segments(corpus, split)
    counts_by_check, flagged_count, first_occurrences = Counter(), 0, {}
    for segment in rows:
        issues = checker.check_segment(
            segment, first_occurrences.setdefault(segment.source, segment), speller
        )
        checks = {issue.check_id for issue in issues}
        counts_by_check.update(checks)
        flagged_count += bool(checks - {"spelling"})
        if messages := [issue.message for issue in issues if issue.check_id in printed_checks]:
            print(f"  {'; '.join(messages)}\n    {segment.source}\n    {segment.target}")
    rates = ", ".join(
        f"{name} {count / len(rows):.1%}" for name, count in counts_by_check.most_common()
    )
    result = f"{flagged_count / len(rows):.1%} ({rates})"
    report_result(f"{corpus.name}: segments flagged, excluding spelling", "3% false", result)


def measure_speed():
    words = (source.split() for source, _ in MANUALS_ES.read_pairs("train"))
    phrases = dict.fromkeys(" ".join(bigram) for line in words for bigram in pairwise(line))
    terms = [TermEntry(phrase, phrase) for phrase in islice(phrases, 50_000)]
    start = time.process_time()
    glossary = Glossary(terms, "en", "es")
    report_result("load 50,000 terms", "1 s", f"{time.process_time() - start:.2f} CPU-s")
    rows = load_segments(MANUALS_ES, "test")
    for title, operation in (
        ("find the terms of a segment", lambda row: glossary.find_terms(row.source)),
        (
            "all checks of a segment, with the glossary",
            QAChecker("en", "es", glossary).check_segment,
        ),
        ("all checks of a segment, without a glossary", QAChecker("en", "es").check_segment),
    ):
        start = time.process_time()
        for row in rows:
            operation(row)
        report_result(title, "2 ms", f"{(time.process_time() - start) / len(rows) * 1000:.2f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--show", action="append", default=[], metavar="CHECK")
    arguments = parser.parse_args()
    for directory in sorted(MANUALS_ES.directory.parent.glob("*-*-*")):
        corpus = Corpus(directory.name, *directory.name.split("-")[-2:])
        measure_issue_rate(corpus, arguments.split, arguments.show)
    if not arguments.show:
        measure_speed()


if __name__ == "__main__":
    main()
