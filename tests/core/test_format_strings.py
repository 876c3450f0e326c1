import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cat_tool.core.format_strings import find_format_string_errors, infer_format_flags

CASES = [
    ("c", "%s has %d files", "%s tiene %i archivos", []),
    ("c", "%s has %d files", "%2$d archivos tiene %1$s", []),
    ("c", "%s has %d files", "%d archivos tiene %s", ["type", "type"]),
    ("c", "%s has %d files", "%1$d archivos tiene %2$s", ["type", "type"]),
    ("c", "%s has %d files", "%2$d archivos tiene %s", ["invalid"]),
    ("c", "%s has %d files", "%s tiene archivos", ["missing"]),
    ("c", "%d files", "%d archivos de %s", ["extra"]),
    ("c", "%lu bytes", "%u bytes", ["type"]),
    ("c", "%.*s here", "%s aquí", ["type", "missing"]),
    ("c", "%d%% done", "%d %% hecho", []),
    ("c", "%d%% done", "%d% de avance", ["extra"]),
    ("c", "%d%% done", "hecho: %d%", ["invalid"]),
    ("c", "%s: %m", "error en %s: %m", []),
    ("c", "%<PRIu64> bytes", "%<PRIu64> octetos", []),
    ("python", "%(name)s has %(n)d", "%(n)d tiene %(name)s", []),
    ("python", "Hello %(name)s", "Hola %(nombre)s", ["extra", "missing"]),
    ("python", "Hello %(name)s!", "Hola %(name)!", ["invalid"]),
    ("python", "%s has %d", "%2$d tiene %1$s", ["invalid"]),
    ("python-brace", "{a} of {b}", "{b}: {a}", []),
    ("python-brace", "Hello {name}", "Hola {nombre}", ["extra", "missing"]),
    ("python-brace", "Hello {name}", "Hola {name", ["invalid"]),
    ("php", "%s has %d", "%d tiene %s", ["type", "type"]),
    ("java", "File {0}", "L'objet {0}", ["missing"]),
    ("java", "File {0}", "L''objet {0}", []),
    ("csharp", "{0} of {1}", "{1}: {0} {2}", ["extra"]),
    ("qt", "%1 of %2", "%2: %1", []),
    ("qt", "%1 of %2", "%1", ["missing"]),
    ("no-c", "%s has %d", "%d tiene %s", []),
]


def get_error_kinds(language, source, target, **options):
    errors = find_format_string_errors(source, target, [f"{language}-format"], **options)
    return [error.kind.removeprefix("format-") for error in errors]


@pytest.mark.parametrize(("language", "source", "target", "expected"), CASES)
def test_errors_match_expected_kinds(language, source, target, expected):
    assert get_error_kinds(language, source, target) == expected


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
@pytest.mark.parametrize(("language", "source", "target", "expected"), CASES)
def test_msgfmt_agrees_with_expected_kinds(language, source, target, expected):
    catalog = (
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
        f'#, {language}-format\nmsgid "{source}"\nmsgstr "{target}"\n'
    )
    command = ["msgfmt", "--check-format", "-o", "-", "-"]
    result = subprocess.run(command, input=catalog.encode(), capture_output=True)
    assert bool(result.returncode) == bool(expected)


@pytest.mark.parametrize(
    ("language", "source", "target", "expected"),
    [
        ("c", "%d files", "un archivo", []),
        ("c", "%s has %d files", "%s tiene un archivo", []),
        ("c", "%d files in %s", "un archivo en %s", ["type"]),
        ("c", "%d files in %s", "un archivo en %2$s", ["missing"]),
        ("python", "%(n)d files", "un archivo", []),
        ("python", "%d files", "un archivo", ["missing"]),
        ("python-brace", "{n} files", "un archivo", []),
    ],
)
def test_plural_form_may_omit_count_if_formatting_succeeds(language, source, target, expected):
    assert get_error_kinds(language, source, target, may_omit_arguments=True) == expected


@pytest.mark.parametrize("target", ["50% de descuento", "50 % Rabatt", "скидка 50%", "%50 indirim"])
def test_percent_sign_in_prose_is_not_parsed_as_directive(target):
    assert get_error_kinds("c", "50% off", target) == []


def test_format_flag_is_inferred_only_from_unambiguous_directives():
    assert infer_format_flags("%s has %d%% of %.1f") == ["c-format"]
    assert infer_format_flags("Hello %(name)s") == ["python-format"]
    assert not any(map(infer_format_flags, ["50% off", "%d/%m/%Y", "a%20b", "Save"]))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["%s", "%d", "%", "%%", " ", "x", "%(a)s", "1$"]), max_size=5))
def test_accepted_python_target_formats_without_exception(parts):
    target = "%s" + "".join(parts)
    if not get_error_kinds("python", "%s has %d", target):
        assert (target % ("name", 3)).startswith("name")
