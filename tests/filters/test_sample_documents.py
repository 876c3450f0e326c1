"""Round trips of the real documents in ../shared."""

import re
import shutil
import subprocess

import pytest

from tests.filters.office.builders import find_lowercase_text, normalize_package
from tests.filters.round_trip import extract_document, to_uppercase, translate_document


def read_samples(shared_directory, format_name):
    paths = sorted((shared_directory / "formats" / format_name).iterdir())
    assert paths
    return [(path.name, path.read_bytes()) for path in paths]


@pytest.mark.parametrize("format_name", ["docx", "pptx", "xlsx", "odt"])
def test_office_pseudo_translation_changes_only_case_and_language(shared_directory, format_name):
    for name, data in read_samples(shared_directory, format_name):
        assert translate_document(name, data, {}) == data, name
        pseudo = translate_document(name, data, to_uppercase)
        assert normalize_package(pseudo) == normalize_package(data), name
        assert find_lowercase_text(pseudo) == [], name


@pytest.mark.parametrize("format_name", ["html", "markdown", "srt", "vtt", "txt"])
def test_text_pseudo_translation_changes_only_case_and_language(shared_directory, format_name):
    language_attributes = re.compile(r' (XML:)?LANG="[\w-]+"|LANG: \w+|CONTENT="E[NS][\w-]*"')
    for name, data in read_samples(shared_directory, format_name):
        lang = {"sample-chinese.txt": "zh-Hant", "sample-russian.txt": "ru"}.get(name, "en")
        assert translate_document(name, data, {}, lang) == data, name
        pseudo = translate_document(name, data, to_uppercase, lang, lang if lang != "en" else "es")
        before, after = (
            language_attributes.sub(
                "",
                content.decode(extract_document(name, content, lang).encoding)
                .lstrip("\ufeff")
                .upper(),
            )
            for content in (data, pseudo)
        )
        assert after == before, name
        units = extract_document(name, pseudo).units
        assert all(unit.source == to_uppercase(unit.source) for unit in units), name


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_pseudo_translations(shared_directory, tmp_path):
    names = "docx/OpenXML_text_reference_v1_2.docx", "pptx/sample.pptx", "xlsx/textfield.xlsx"
    paths = []
    for name in (*names, "odt/TestDocument01.odt"):
        paths.append(path := tmp_path / name.replace("/", "-"))
        path.write_bytes(
            translate_document(
                name, (shared_directory / "formats" / name).read_bytes(), to_uppercase
            )
        )
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path]
    subprocess.run([*command, *paths], capture_output=True, check=True, timeout=300)
    assert [path.name for path in paths if not path.with_suffix(".pdf").exists()] == []
