import subprocess
import sys
import zipfile

import pytest

from cat_tool.core.errors import UserError
from cat_tool.filters.limits import MAX_SEGMENT_COUNT
from tests.filters.round_trip import extract_document


@pytest.mark.parametrize(
    ("name", "unit", "plural_noun"),
    [
        ("a.txt", b"Go\n", "lines"),
        ("a.md", b"Go. ", "sentences"),
        ("a.html", b"<p>Go", "tags"),
        ("a.po", b'\nmsgid "a"', "messages"),
        ("a.xlf", b"</trans-unit>", "segments"),
    ],
)
def test_extract_rejects_excess_segment_count_before_parsing(name, unit, plural_noun):
    with pytest.raises(UserError, match=f"{name}: exceeds the limit of .* {plural_noun}"):
        extract_document(name, unit * (MAX_SEGMENT_COUNT + 1))


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize("name", ["huge.txt", "packed.docx"])
def test_new_rejects_oversized_file_without_exhausting_memory(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        if name == "huge.txt":
            file.truncate(2**30)
        else:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("word/document.xml", bytes(110 * 2**20))
    command = [sys.executable, "-m", "cat_tool", "new", "a.catproj", "--from=en", "--to=es", name]
    limited_command = ["sh", "-c", 'ulimit -v 500000 && exec "$@"', "sh", *command]
    result = subprocess.run(limited_command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, "the limit of" in result.stderr) == (1, True), result.stderr
