import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_engine.drafts import EngineError, Pair
from cat_engine.matching.index import MatchIndex, build_match_index
from cat_engine.matching.similarity import MatchAnalyzer

WORDS = ["open", "Open", "opens", "the", "cover", "covers", "tray", "10", "15", ",", "紙", "を"]
texts = st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join)


class FakeMemory(dict):
    def get_units(self, ids):
        return [self[unit_id] for unit_id in ids if unit_id in self]


def create_index(directory, rows, languages=("en", "es")):
    memory = FakeMemory({unit_id: Pair(unit_id, *row) for unit_id, row in enumerate(rows, 1)})
    build_match_index(memory.values(), directory / "index", *languages, revision=7)
    return MatchIndex(*languages, memory.get_units, directory / "index"), memory


def get_matched_texts(occurrences, side="source"):
    return [[getattr(unit, side)[a:b] for a, b in spans] for unit, spans in occurrences]


@pytest.mark.parametrize(
    ("first", "second", "score"),
    [
        ("Wait 10 seconds.", "Wait 10 seconds.", 100),
        ("Wait 10 seconds.", "Wait 15 seconds.", 99),
        ("Wait 10 seconds.", "Wait\u00a010 seconds.", 99),
        ("Wait 10 seconds.", "wait  1,500 seconds!", 96),
        ("Open the front cover", "Open the rear cover", 75),
        ("Open the file", "Open the files", 83),
        ("word " * 400 + "on", "word " * 400 + "off", 94),
        ("用紙をセットします", "原稿をセットします", 77),
        ("!", "?", 0),
    ],
)
def test_score_similarity_follows_cat_scale(first, second, score):
    assert MatchAnalyzer("en-GB").score_similarity(first, second) == score


@given(
    st.lists(texts, max_size=25),
    st.lists(st.tuples(st.integers(1, 30), st.none() | texts), max_size=8),
    texts,
    st.sampled_from([30, 60, 99]),
)
def test_find_matches_equals_linear_scan(sources, changes, query, min_score):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        index, memory = create_index(Path(directory), [(source, "") for source in sources])
        for unit_id, source in changes:
            if source is None:
                memory.pop(unit_id, None)
                index.remove_unit(unit_id)
            else:
                memory[unit_id] = Pair(unit_id, source, "")
                index.add_unit(memory[unit_id])
        scored = [
            (MatchAnalyzer("en").score_similarity(query, unit.source), unit.id)
            for unit in memory.values()
        ]
        best = sorted((entry for entry in scored if entry[0] >= min_score), reverse=True)
        expected = best[:3] + [entry for entry in best[3:] if entry[0] == 100]
        assert [
            (score, unit.id) for unit, score in index.find_matches(query, 3, min_score)
        ] == expected


def test_find_matches_returns_exact_match_among_near_duplicates(tmp_path):
    index, _ = create_index(tmp_path, [(f"Page {number}", "Página") for number in range(5000)])
    assert index.find_matches("Page 3")[0] == (Pair(4, "Page 3", "Página"), 100)
    assert get_matched_texts(index.search_concordance("3", "source")) == [["3"]]


def test_concordance_ranks_verbatim_before_inflected(tmp_path):
    rows = [
        ("Remove the Jammed sheet.", "Retire la hoja atascada."),
        ("Sheets jam, and jammed sheets tear.", "Las hojas atascadas se rompen."),
        ("Jammed", "Atascado"),
        ("sheet", "hoja"),
    ]
    index, _ = create_index(tmp_path, rows)
    assert get_matched_texts(index.search_concordance("jammed sheet", "source")) == [
        ["Jammed sheet"],
        ["jammed sheets"],
    ]
    assert get_matched_texts(index.search_concordance("hojas", "target", limit=1), "target") == [
        ["hojas"]
    ]
    assert index.search_concordance("…", "source") == []


def test_concordance_matches_unspaced_script(tmp_path):
    index, _ = create_index(tmp_path, [("Load paper.", "A4用紙をセットします。")], ("en", "ja"))
    assert get_matched_texts(index.search_concordance("用紙", "target"), "target") == [["用紙"]]


def test_index_excludes_replaced_and_removed_units(tmp_path):
    index, memory = create_index(tmp_path, [("Install the driver.", "Instale el conductor.")])
    memory[1] = Pair(1, "Install the driver.", "Instale el controlador.")
    index.add_unit(memory[1])
    assert index.search_concordance("conductor", "target") == []
    assert len(index.search_concordance("controlador", "target")) == 1
    index.remove_unit(1)
    assert (
        index.find_matches("Install the driver.")
        == index.search_concordance("driver", "source")
        == []
    )
    assert (index.revision, index.pending_count) == (7, 1)


@pytest.mark.parametrize(
    "corrupt_data", [lambda data: b"", lambda data: data[:-4], lambda data: data[:-4] + b"\xff" * 4]
)
@pytest.mark.parametrize("name", ["postings.npy", "matching.json"])
def test_index_rejects_corrupt_files(tmp_path, name, corrupt_data):
    build_match_index([Pair(1, "Open the cover", "Abra la tapa")], tmp_path / "index", "en", "es")
    path = tmp_path / "index" / name
    path.write_bytes(corrupt_data(path.read_bytes()))
    with pytest.raises(EngineError, match="corrupt"):
        MatchIndex("en", "es", FakeMemory().get_units, tmp_path / "index")
