"""Score the sentence aligner on the Text+Berg gold standard."""

import json

from cat_engine.sentence_alignment.aligner import align_sentences


def compute_text_berg_f1(data_directory, names):
    """Return strict F1 on the documents `names`, excluding groups with an empty side."""
    directory = data_directory / "sentence-alignment" / "textberg-de-fr"
    correct_count = total = 0
    for name in names:
        german, french, gold_lines = (
            (directory / f"{name}.{suffix}").read_text("utf-8").splitlines()
            for suffix in ("de", "fr", "gold")
        )
        gold = {tuple(tuple(json.loads(side)) for side in line.split(":")) for line in gold_lines}
        predicted = {
            (tuple(group.source), tuple(group.target)) for group in align_sentences(german, french)
        }
        gold, predicted = set(filter(all, gold)), set(filter(all, predicted))
        correct_count += len(gold & predicted)
        total += len(gold) + len(predicted)
    return 2 * correct_count / total
