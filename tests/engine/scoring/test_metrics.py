import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from cat_engine.scoring.corpus import Scorer, score_corpus
from cat_engine.scoring.hter import count_edits, count_published_edits
from cat_engine.scoring.meteor import Meteor
from testing.effort_data import read_post_edits


@pytest.mark.parametrize(
    ("draft", "final", "expected"),
    [
        ("Abra la tapa.", "Abra la tapa.", (0, 4)),
        ("abra la tapa", "Abra la tapa.", (2, 4)),  # case and punctuation count as edits
        ("ahora abra la tapa", "abra la tapa ahora", (1, 4)),  # a shift is one edit
        ("uno dos tres cuatro", "no", (4, 1)),
        ("ふたを開けます。", "ふたを閉じます。", (2, 8)),
        ("เปิดฝา", "ปิดฝา", (1, 5)),
    ],
)
def test_count_edits_returns_edit_and_token_counts(draft, final, expected):
    assert count_edits(draft, final) == expected


def test_count_edits_splits_long_text_into_chunks():
    draft = [f"w{number}" for number in range(3000)]
    final = [
        "new" if number % 10 == 0 else word for number, word in enumerate(draft) if number % 75
    ]
    assert count_edits(" ".join(draft), " ".join(final)) == (300 + 20, 2960)
    assert count_edits(" ".join(draft), "no") == (3000, 1)


def test_count_published_edits_ignores_case_and_caps_count():
    assert count_published_edits("abra la tapa.", "Abra la tapa.") == (0, 3)
    assert count_published_edits("uno dos tres cuatro", "no") == (1, 1)


@given(st.text("ab .,'1-&;\n", min_size=1, max_size=12))
def test_count_edits_token_count_matches_sacrebleu(text):
    metric = sacrebleu.TER(normalized=True, case_sensitive=True)
    assert count_edits(text, text) == (0, metric.sentence_score(text, [text]).ref_length)


@pytest.mark.parametrize("language_pair", ["en-de", "en-zh", "ro-en"])
def test_published_hter_equals_mlqe_pe_labels(shared_directory, language_pair):
    rows = read_post_edits(f"mlqe-pe-{language_pair}")
    assert len(rows) == 2000
    for row in rows:
        edits, tokens = count_published_edits(row["mt"], row["pe"])
        assert edits / tokens == pytest.approx(float(row["hter"]), abs=0.001)


def test_meteor_matches_reference_formula():
    # All six words match, in three chunks: "on the mat", "sat", "the cat".
    counts = Meteor("en").compute_statistics("on the mat sat the cat", ["the cat sat on the mat"])
    assert counts == (6, 3, 6, 6)
    assert counts.compute_score() == pytest.approx(100 * (1 - 0.5 * (3 / 6) ** 3))
    precision, recall = 2 / 2, 2 / 4
    mean = 10 * precision * recall / (recall + 9 * precision)
    assert Meteor("en").compute_statistics("a b", ["a b c d"]).compute_score() == pytest.approx(
        100 * mean * (1 - 0.5 / 8)
    )


def test_meteor_matches_stems_only_with_stemmer():
    assert Meteor("es").compute_statistics("Impresoras rápidas", ["impresora rápida"]).matches == 2
    assert Meteor("ja").compute_statistics("Impresoras rápidas", ["impresora rápida"]).matches == 0
    assert "stem" not in Meteor("ja").signature


DRAFTS = [f"open the front cover of tray {n} and wait" for n in range(120)]
REFERENCES = [
    [f"Open the rear cover of tray {n} and wait ." for n in range(120)],
    [f"open the front lid of tray {n} , then wait" for n in range(120)],
]


def test_score_corpus_matches_sacrebleu_with_multiple_references():
    scores = score_corpus(DRAFTS, REFERENCES)
    assert scores.bleu == pytest.approx(
        sacrebleu.BLEU(force=True).corpus_score(DRAFTS, REFERENCES).score
    )
    assert scores.chrf == pytest.approx(sacrebleu.corpus_chrf(DRAFTS, REFERENCES).score)
    assert scores.ter == pytest.approx(sacrebleu.corpus_ter(DRAFTS, REFERENCES).score)
    assert "nrefs:2" in scores.signature
    assert "match:exact+stem" in scores.signature


def test_score_corpus_splits_unspaced_text_into_characters():
    scores = score_corpus(["ふたを開けます。"], [["ふたを閉じます。"]])
    assert scores.ter == 25
    assert "spaceless" in scores.signature


def test_bootstrap_detects_only_significant_differences():
    scorer = Scorer(REFERENCES[:1])
    drafts = scorer.compute_statistics(DRAFTS)
    better = scorer.compute_statistics(REFERENCES[0][:60] + DRAFTS[60:])
    nearly_equal = scorer.compute_statistics(REFERENCES[0][:1] + DRAFTS[1:])
    for metric, difference in scorer.compare_systems(drafts, better).items():
        assert difference.p_value < 0.01
        assert difference.low < difference.change < difference.high
        assert (difference.change < 0) == (metric == "ter")
    assert all(
        difference.p_value > 0.05
        for difference in scorer.compare_systems(drafts, nearly_equal).values()
    )
    assert all(
        difference.p_value == 1 for difference in scorer.compare_systems(drafts, drafts).values()
    )
