import gzip
import string
from contextlib import closing

import pytest

from cat_tool.core.errors import UserError
from cat_tool.drafting.dictionary.index import open_dictionary
from cat_tool.drafting.settings import EngineSelection
from cat_tool.services.training.model_installation import add_dictionary

ARTICLES = {
    "00databaseinfo": "00-database-info\nA test\n",
    "dog": "dog /dɒg/ <n>\nperro <masc> [zool.], can\n   Synonym: {hound}\n",
    "dog ": "dog /dɒgdeɪz/\ncanícula\n",
    "hot": "hot /hɒt/\n1. caliente\nof high temperature\n2. picante\n",
    "hot dog": "hot dog\nperrito caliente\n",
    "eat": "eat sth.\n(se) comer alg.\n",
}


def encode_base64_number(number):
    digits = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
    return digits[number // 64] + digits[number % 64]


@pytest.fixture
def index_path(tmp_path):
    """Install a dictd dictionary in `XDG_DATA_DIRS`, and return its index file."""
    data, lines = b"", []
    for key, article in ARTICLES.items():
        lines.append(
            f"{key.strip()}\t{encode_base64_number(len(data))}\t{encode_base64_number(len(article.encode()))}\n"
        )
        data += article.encode()
    directory = tmp_path / "share" / "dictd"
    directory.mkdir(parents=True)
    (directory / "freedict-eng-spa.dict.dz").write_bytes(gzip.compress(data))
    (directory / "freedict-eng-spa.index").write_text("".join(lines))
    return directory / "freedict-eng-spa.index"


def look_up_entries(text, index_path=""):
    with closing(open_dictionary(str(index_path), "en-GB", "es", required=True)) as dictionary:
        return [(hit.source, hit.targets) for hit in dictionary.find_entries(text)]


def test_lookup_matches_inflected_words_and_longest_headword(index_path):
    assert look_up_entries("Dogs eating hot dogs get hot") == [
        ("dog", ("perro", "can")),
        ("eat", ("comer",)),
        ("hot dog", ("perrito caliente",)),
        ("hot", ("caliente", "picante")),
    ]


def test_lookup_excludes_phrase_indexed_under_first_word(index_path):
    assert look_up_entries("dog") == [("dog", ("perro", "can"))]


def test_add_dictionary_accepts_csv_glossary(tmp_path):
    (tmp_path / "words.csv").write_text("English;Spanish\nyear;año\n", "cp1252")
    assert look_up_entries("two years", add_dictionary(tmp_path / "words.csv", "en", "es")) == [
        ("year", ("año",))
    ]


def test_add_dictionary_rejects_wrong_languages_and_corrupt_file(index_path):
    with pytest.raises(UserError, match="other languages"):
        add_dictionary(index_path, "en", "de")
    compressed_path = index_path.with_suffix(".dict.dz")
    compressed_path.write_bytes(compressed_path.read_bytes()[:40])
    with pytest.raises(UserError, match="corrupt"):
        add_dictionary(index_path, "en", "es")


def test_dictionary_translates_words_missing_from_memory(index_path, memory, send_requests):
    draft, entries = send_requests(
        memory,
        {"op": "translate", "source": "Move the dog now."},
        {"op": "look_up", "text": "dogs"},
    )
    assert ("perro" in draft["text"], draft["origin"]) == (True, "phrase")
    assert entries == {"entries": [{"source": "dog", "targets": ["perro", "can"]}]}


def test_learned_correction_overrides_dictionary_engine(index_path, create_memory, send_requests):
    request = {"op": "translate", "source": "Dog, eat!"}
    learn_request = {"op": "learn", "id": 1, "source": "dog", "target": "chucho"}
    before, _, after = send_requests(
        create_memory("m"), request, learn_request, request, selection=EngineSelection("dictionary")
    )
    assert (before["text"].lstrip("¡"), before["origin"]) == ("Perro, comer!", "dictionary")
    assert after["text"].lstrip("¡") == "Chucho, comer!"
