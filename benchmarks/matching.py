"""Benchmark fuzzy matching and concordance on 259k real units, and recall against a full scan.

python -m benchmarks.matching [--tenfold]
"""

import sys
import time
from itertools import islice, product
from statistics import median, quantiles

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from benchmarks.harness import MANUALS_ES, Corpus, create_temporary_home, report_result
from cat_engine.drafts import Pair
from cat_engine.matching.index import MatchIndex, build_match_index
from cat_engine.matching.similarity import MatchAnalyzer, mask_numbers
from cat_tool.core.tagged import escape_text, strip_codes
from translations_db.memory.store import SQLiteMemory
from translations_db.records.memory import ImportedUnit

MAX_MATCH_COUNT = 9
SCAN_QUERY_COUNT = 400


def measure_latency(operation, queries):
    times = []
    for query in queries:
        start = time.process_time()
        operation(query)
        times.append((time.process_time() - start) * 1000)
    p95 = quantiles(times, n=20)[-1]
    return f"median {median(times):.1f}, 95th {p95:.1f}, worst {max(times):.0f} CPU-ms"


def scan_all_sources(sources, codes, analyzer, query):
    """Return the highest match scores for `query` among all `sources`, without using an index.

    `codes` has the stem sequence of each source, as encoded by `analyzer`.
    """
    code = mask_numbers(analyzer.encode_text(query))
    scorer = Levenshtein.normalized_similarity
    candidates = process.extract(code, codes, scorer=scorer, score_cutoff=0.5, limit=None)
    scores = (analyzer.score_similarity(query, sources[index]) for _, _, index in candidates)
    return sorted((score for score in scores if score >= 60), reverse=True)[:MAX_MATCH_COUNT]


def measure_recall(title, index, sources, language, queries):
    analyzer = MatchAnalyzer(language)
    codes = [mask_numbers(analyzer.encode_text(source)) for source in sources]
    expected = [scan_all_sources(sources, codes, analyzer, query) for query in queries]
    actual = [
        [match.score for match in index.find_matches(query, MAX_MATCH_COUNT)][:MAX_MATCH_COUNT]
        for query in queries
    ]
    mismatch_count = sum(
        expected_scores != actual_scores
        for expected_scores, actual_scores in zip(expected, actual, strict=True)
    )
    result = f"{mismatch_count} of {len(queries)} ({sum(map(len, expected))} matches)"
    report_result(f"{title}: results that differ from a full scan", "0", result)


def benchmark_corpus(corpus, directory, copy_count=1):
    name, source_lang, target_lang = corpus
    title = f"{source_lang}-{target_lang}"
    sources, targets = map(list, zip(*corpus.read_pairs("train"), strict=True))
    test_sources, test_targets = map(list, zip(*corpus.read_pairs("test"), strict=True))
    # The test set has few matches; the memory's own sources have many and are slower.
    queries = test_sources + sources[:: len(sources) // 2000]
    # Each copy has its own suffix, so its units are distinct fuzzy matches.
    suffixes = ["", *(f" {letter * 3}" for letter in "bcdfghjkl")][:copy_count]
    with SQLiteMemory.create_empty_memory(directory / "memory", source_lang, target_lang) as memory:
        memory.import_units(
            ImportedUnit(escape_text(source) + suffix, escape_text(target) + suffix, name)
            for suffix, (source, target) in product(suffixes, zip(sources, targets, strict=True))
        )

        def to_pairs(rows):
            return (Pair(row.id, strip_codes(row.source), strip_codes(row.target)) for row in rows)

        start = time.process_time()
        build_match_index(
            to_pairs(memory.stream_texts()), directory / "index", source_lang, target_lang
        )
        built_time = time.process_time()
        index = MatchIndex(
            source_lang,
            target_lang,
            lambda ids: to_pairs(memory.get_units(ids)),
            directory / "index",
        )
        opened_time = time.process_time()
        size = sum(path.stat().st_size for path in (directory / "index").iterdir()) / 1e6
        open_ms = (opened_time - built_time) * 1000
        result = f"{built_time - start:.1f} CPU-s, {size:.0f} MB, {open_ms:.0f} CPU-ms"
        report_result(
            f"{title}: build, files, open; {memory.get_counts().unit_count:,} pairs", "", result
        )
        measure_searches(title, index, queries, test_targets)
        if copy_count == 1:
            stored = [pair.source for pair in to_pairs(memory.stream_texts())]
            sample = queries[:: len(queries) // SCAN_QUERY_COUNT]
            measure_recall(title, index, stored, source_lang, sample)
            for pair in to_pairs(islice(memory.stream_texts(), 20_000)):
                index.add_unit(pair)
            result = measure_latency(
                lambda query: index.find_matches(query, MAX_MATCH_COUNT), queries
            )
            report_result(f"{title}: matches after 20,000 changes", "10 ms at 95th", result)


def measure_searches(title, index, sources, targets):
    result = measure_latency(lambda query: index.find_matches(query, MAX_MATCH_COUNT), sources)
    report_result(f"{title}: fuzzy matches", "10 ms at 95th", result)
    for side, texts in ("source", sources), ("target", targets):
        phrases = [" ".join(text[:12].split()[: 1 + n % 3]) for n, text in enumerate(texts[::5])]
        result = measure_latency(
            lambda words, side=side: index.search_concordance(words, side), phrases
        )
        report_result(f"{title}: concordance in the {side}", "50 ms", result)


def main():
    cases = [(MANUALS_ES, 1), (Corpus("manuals-en-ja", "ja", "en"), 1)]
    for corpus, copy_count in [(MANUALS_ES, 10)] if "--tenfold" in sys.argv else cases:
        with create_temporary_home() as directory:
            benchmark_corpus(corpus, directory, copy_count)


if __name__ == "__main__":
    main()
