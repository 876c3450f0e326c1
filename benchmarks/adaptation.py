"""Benchmark online adaptation, completion, term corrections and word confidence.

python -m benchmarks.adaptation [streams] [term_corrections] [inflections] [word_confidence]
    [long_session] [--memory TRAINED] [--language es|de] [--split dev|test]

`--language` and `--split` apply to `inflections`. Tune on dev, and report test.
"""

import argparse
import json
import re
import shutil
from pathlib import Path

from benchmarks.harness import (
    MANUALS_DE,
    MANUALS_ES,
    NEWS_ES,
    create_temporary_home,
    get_serve_arguments,
    report_result,
    run_cli,
    write_lines,
)
from benchmarks.inflected_corrections import (
    contains_any_term,
    find_noun_forms,
    generate_inflection_cases,
)
from benchmarks.term_corrections import contains_term, generate_cases
from cat_engine.drafts import Pair
from cat_engine.engine import Engine
from cat_tool.drafting.form_dictionary import HunspellForms
from cat_tool.drafting.model_builder import get_model_store

CORPORA = {"es": MANUALS_ES, "de": MANUALS_DE}
FIRST_ID = 10**7
LONG_SESSION_UNIT_COUNT = 20_000


def load_dev_pairs():
    return [
        Pair(FIRST_ID + index, *texts) for index, texts in enumerate(MANUALS_ES.read_pairs("dev"))
    ]


def load_engine(memory, language="es"):
    directory = get_model_store(memory).get_current_directory()
    return Engine(directory, form_dictionary=HunspellForms(language))


def report_latencies(report, factor=1):
    learn_latency = "{median} / {p95} ms".format(**report["learn_ms"])
    report_result(
        "learn, median / 95th percentile", f"{19 * factor} / {60 * factor} ms", learn_latency
    )
    report_result(
        "complete, 95th percentile", f"{30 * factor} ms", f"{report['complete_ms']['p95']} ms"
    )
    report_result("translate, 95th percentile", "", f"{report['translate_ms']['p95']} ms")
    report_result("time to first response", f"{factor} s", f"{report['first_answer_s']} s")


def benchmark_streams(copy_memory):
    report = MANUALS_ES.run_referee("typist", "--every", 20, *get_serve_arguments(copy_memory()))
    report_result(f"{MANUALS_ES}, BLEU / TER", "42.5 / 44.5", "{bleu} / {ter}".format(**report))
    report_result("one-shot word recall", "65", report["r1"])
    report_result("keystrokes per 100 characters", "20", report["ksr"])
    report_latencies(report)
    report_result(
        f"{NEWS_ES}, BLEU",
        "16",
        NEWS_ES.run_referee("adaptive", *get_serve_arguments(copy_memory()))["bleu"],
    )


def benchmark_term_corrections(copy_memory):
    engine = load_engine(copy_memory())
    for kind, cases in generate_cases(engine, load_dev_pairs()).items():
        applied_count = 0
        for case in cases:
            engine.learn(Pair(FIRST_ID, case.source, case.target))
            applied_count += contains_term(
                engine.translate(case.later_source).text, case.expected_term
            )
            engine.forget(FIRST_ID)
        report_result(
            f"term corrections applied: {kind}", "90 of 100", f"{applied_count} of {len(cases)}"
        )


def benchmark_inflections(copy_memory, language, split):
    engine, corpus = load_engine(copy_memory(), language), CORPORA[language]
    pairs = [Pair(FIRST_ID, *texts) for texts in corpus.read_pairs(split)]
    noun_forms = find_noun_forms(source for source, _ in corpus.read_pairs("train"))
    for kind, cases in generate_inflection_cases(engine, pairs, noun_forms, language).items():
        applied_count = inflected_count = 0
        for case in cases:
            engine.learn(Pair(FIRST_ID, case.source, case.target))
            draft = engine.translate(case.later_source).text
            applied_count += contains_any_term(draft, case.all_forms)
            inflected_count += contains_any_term(draft, case.expected_forms)
            engine.forget(FIRST_ID)
        report_result(
            f"{corpus}, {kind}",
            "98%" if kind.endswith("draft") else "90%",
            f"{applied_count / len(cases):.1%} of {len(cases)} applied, "
            f"{inflected_count / len(cases):.1%} in the right number",
        )


def benchmark_word_confidence(copy_memory):
    """Report error rates by confidence. A word is an error if the reference lacks it."""
    engine, errors_by_flag = load_engine(copy_memory()), {True: [], False: []}
    for pair in load_dev_pairs():
        draft = engine.translate(pair.source)
        for word in re.finditer(r"[^\W\d_]+", draft.text):
            is_flagged = any(
                start <= word.start() < end for start, end in draft.low_confidence_spans
            )
            errors_by_flag[is_flagged].append(not contains_term(pair.target, word[0]))
        engine.learn(pair)
    flagged_error_rate, unflagged_error_rate = (
        sum(errors_by_flag[key]) / len(errors_by_flag[key]) for key in (True, False)
    )
    flagged_ratio = len(errors_by_flag[True]) / (
        len(errors_by_flag[True]) + len(errors_by_flag[False])
    )
    result = f"{flagged_error_rate:.0%} / {unflagged_error_rate:.0%}"
    result += f", with {flagged_ratio:.0%} flagged"
    report_result("word error rate: low confidence / other", "2:1", result)


def benchmark_long_session(copy_memory):
    memory = copy_memory()
    pairs = MANUALS_ES.read_pairs("train")[::10][:LONG_SESSION_UNIT_COUNT]
    requests = (
        json.dumps({"op": "learn", "id": f"old-{index}", "source": source, "target": target})
        for index, (source, target) in enumerate(pairs)
    )
    with write_lines(memory / "requests", requests).open("rb") as stdin:
        report_result(
            f"after {len(pairs):,} adaptation units", "", run_cli("serve", memory, stdin=stdin)
        )
    report = MANUALS_ES.run_referee(
        "typist", "--every", 20, "--limit", 600, *get_serve_arguments(memory)
    )
    report_latencies(report, factor=2)


BENCHMARKS = {
    "streams": benchmark_streams,
    "term_corrections": benchmark_term_corrections,
    "inflections": benchmark_inflections,
    "word_confidence": benchmark_word_confidence,
    "long_session": benchmark_long_session,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(BENCHMARKS))
    parser.add_argument("--memory", type=Path, help="a memory already trained on the manuals")
    parser.add_argument("--language", choices=CORPORA, default="es")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    options = parser.parse_args()
    if options.language != "es" and options.parts != ["inflections"]:
        parser.error("--language applies only to the part `inflections`")
    with create_temporary_home() as directory:
        if not (memory := options.memory):
            memory = CORPORA[options.language].create_memory(directory / "trained")
            run_cli("train", memory, "--no-tune")

        def copy_memory():
            shutil.rmtree(directory / "copy", ignore_errors=True)
            return shutil.copytree(memory, directory / "copy")

        for name in options.parts:
            arguments = (options.language, options.split) if name == "inflections" else ()
            BENCHMARKS[name](copy_memory, *arguments)


if __name__ == "__main__":
    main()
