import pytest
from click.testing import CliRunner

from cat_tool.cli.align_sentences import run_align_sentences
from cat_tool.core.errors import UserError
from cat_tool.filters.entries import SkippedEntry, UnitEntry
from cat_tool.services.alignment.alignment_review import AlignmentReview
from cat_tool.services.alignment.sentence_alignment import (
    AlignmentRow,
    AlignmentStatus,
    build_aligned_entries,
)
from cat_tool.services.memories.memory_operations import create_memory

ENGLISH = [
    "Connect the printer to port 2 of the router.",
    "Wait 30 seconds.",
    "The green light on the front panel starts to blink, and the display shows the address.",
    "Print a test page.",
]
SPANISH = [
    "Conecte la impresora al puerto 2 del router.",
    "Espere 30 segundos.",
    "La luz verde del panel frontal empieza a parpadear.",
    "La pantalla muestra la dirección.",
    "Imprima una página de prueba.",
]
EXPECTED_ENTRIES = [
    UnitEntry(source, target)
    for source, target in zip(
        ENGLISH, [*SPANISH[:2], " ".join(SPANISH[2:4]), SPANISH[4]], strict=True
    )
]


@pytest.fixture
def write_file(tmp_path):
    def write_text(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return write_text


@pytest.fixture
def memory_directory(tmp_path):
    create_memory(tmp_path / "memory", "en", "es").close()
    return tmp_path / "memory"


def test_align_documents_of_different_formats(write_file, memory_directory):
    source = write_file("a.html", f"<p>{' '.join(ENGLISH).replace('30', '<b>30</b>')}</p>")
    assert (
        build_aligned_entries(source, write_file("b.txt", " ".join(SPANISH)), memory_directory)
        == EXPECTED_ENTRIES
    )


def test_align_directories_matches_names_without_language_suffix(
    write_file, memory_directory, tmp_path
):
    write_file("work/Guide_en-US.txt", " ".join(ENGLISH))
    write_file("work/other.txt", "Alone.")
    write_file("work/es/guide (Spanish).md", " ".join(SPANISH))
    entries = build_aligned_entries(tmp_path / "work", tmp_path / "work/es", memory_directory)
    assert entries == [
        SkippedEntry("a document with no counterpart", "other.txt"),
        *EXPECTED_ENTRIES,
    ]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("none.txt", "No such file"),
        (".", "is a directory"),
        ("a.txt", "both"),
        ("b.txt", "no text"),
    ],
)
def test_align_rejects_invalid_paths(write_file, memory_directory, tmp_path, target, message):
    write_file("b.txt", "\n---\n")
    with pytest.raises(UserError, match=message):
        build_aligned_entries(write_file("a.txt", "One."), tmp_path / target, memory_directory)


def test_align_command_prints_one_group_per_line(write_file):
    paths = write_file("a.en", "\n".join(ENGLISH)), write_file("a.es", "\n".join(SPANISH))
    result = CliRunner().invoke(run_align_sentences, list(map(str, paths)))
    assert result.stdout == "[0]:[0]\n[1]:[1]\n[2]:[2, 3]\n[3]:[4]\n"


def create_review(*rows):
    return AlignmentReview(
        [AlignmentRow("a", *map(tuple, row.split(":")), AlignmentStatus.DOUBTFUL) for row in rows]
    )


@pytest.mark.parametrize(
    ("apply_edit", "expected", "expected_index"),
    [
        (lambda review: review.merge_rows(0), ["abc:xyz", "d:"], 0),
        (lambda review: review.split_row(0), ["a:x", "b:", "c:yz", "d:"], 0),
        (lambda review: review.move_sentence(0, "source", 1), ["a:x", "bc:yz", "d:"], 1),
        (lambda review: review.move_sentence(1, "target", -1), ["ab:xy", "c:z", "d:"], 0),
        (lambda review: review.move_sentence(2, "source", -1), ["ab:x", "cd:yz"], 1),
        (lambda review: review.move_sentence(0, "source", -1), ["a:", "b:x", "c:yz", "d:"], 0),
    ],
)
def test_review_edit_applies_and_undoes(apply_edit, expected, expected_index):
    review = create_review("ab:x", "c:yz", "d:")
    original_rows = list(review.rows)
    assert apply_edit(review) == expected_index
    assert [f"{''.join(row.source)}:{''.join(row.target)}" for row in review.rows] == expected
    assert review.rows[expected_index].status is AlignmentStatus.ACCEPTED
    review.undo_edit()
    assert review.rows == original_rows


def test_merge_rows_rejects_different_documents():
    review = AlignmentReview(
        [AlignmentRow(name, ("a",), ("b",), AlignmentStatus.CERTAIN) for name in ("one", "two")]
    )
    with pytest.raises(UserError, match="last row"):
        review.merge_rows(0)


def test_align_command_skips_blank_lines_and_keeps_indexes(tmp_path):
    paths = tmp_path / "a", tmp_path / "b"
    paths[0].write_text("\n\n".join(ENGLISH[:2]) + "\n \n\n", "utf-8")
    paths[1].write_text("\n".join(SPANISH[:2]), "utf-8")
    assert (
        CliRunner().invoke(run_align_sentences, list(map(str, paths))).stdout
        == "[0]:[0]\n[2]:[1]\n"
    )
