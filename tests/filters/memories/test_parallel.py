import gzip
import io
import zipfile

import pytest

from cat_tool.core.errors import UserError
from cat_tool.filters.entries import ImportOptions, SkippedEntry, UnitEntry
from cat_tool.filters.imports import read_corpus, read_parallel_files
from cat_tool.filters.memories import corpus


@pytest.fixture
def read_parallel_data(tmp_path):
    def read_units_from_bytes(source, target):
        (tmp_path / "a.en").write_bytes(source)
        (tmp_path / "a.es").write_bytes(target)
        return list(
            read_parallel_files(tmp_path / "a.en", tmp_path / "a.es", ImportOptions("en", "es"))
        )

    return read_units_from_bytes


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lines_align_across_encodings_and_line_endings(read_parallel_data, codec):
    source = gzip.compress("One\u2028two\rthree\nAlone\nYear\n\n\n".encode())
    assert read_parallel_data(source, "Uno\r\n\r\nAño".encode(codec)) == [
        UnitEntry("One\u2028two\rthree", "Uno"),
        SkippedEntry("one side is empty", "line 2"),
        UnitEntry("Year", "Año"),
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"a\nb\nc\n", "a.en has 3 lines but a.es has 2"),
        (b"a\n", "a.en has 1 lines but a.es has 2"),
        (b"", "a.en: the file is empty"),
        (b"a\n" + b"b" * 1_000_000, "line 2: reaches the limit"),
    ],
    ids=["longer", "shorter", "empty", "line too long"],
)
def test_read_parallel_files_rejects_invalid_input(read_parallel_data, source, message):
    with pytest.raises(UserError, match=message):
        read_parallel_data(source, b"x\ny\n")


def test_read_corpus_selects_zip_members_by_memory_languages(read_entries):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("README", "About")
        archive.writestr("Books.en-zh_CN.ids", "1\n2\n")
        archive.writestr("Books.en-zh_CN.en", "Open the door.\nSame\n")
        archive.writestr("Books.en-zh_CN.zh_CN", "请开门。\nSame\n")
    assert read_entries("a.txt.zip", output.getvalue(), ("zh-Hans", "en"), read_corpus) == [
        UnitEntry("请开门。", "Open the door."),
        SkippedEntry("not translated", "pair 2"),
    ]
    with pytest.raises(UserError, match="the file's languages are: en, zh-CN"):
        read_entries("a.txt.zip", output.getvalue(), reader=read_corpus)


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("It costs 1,500 pounds.", "Cuesta 1.500 libras.", None),
        ("It costs 1,500 pounds.", "Cuesta 1.700 libras.", "the numbers differ"),
        ("Yes.", "Sí, " + "y mucho más, " * 6, "one side is far longer than the other"),
        ("word " * 300, "palabra " * 200, "too long for a sentence"),
        ("The year", "El aÃ±o", "corrupt characters"),
        ("p. 12-34 (56)", "pág. 12-34 (56)", "mostly not words"),
        ("The year", "Этот год", "not in the language's script"),
    ],
)
def test_filter_noise_reports_skip_reason(source, target, reason):
    [entry] = corpus.filter_noise([UnitEntry(source, target)], ImportOptions("en", "es"))
    assert entry == (SkippedEntry(reason, "pair 1") if reason else UnitEntry(source, target))
