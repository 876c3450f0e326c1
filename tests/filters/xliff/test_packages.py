import io
import zipfile

import pytest

from cat_tool.core.errors import UserError
from cat_tool.filters.document import FilterContext, TargetUnit
from cat_tool.filters.xliff import packages
from tests.filters.round_trip import merge_by_index

PROJECT = (
    '<PackageProject PackageType="ProjectPackage"><LanguageDirection TargetLanguageCode="fr-FR"/>'
    '<LanguageDirection TargetLanguageCode="es-ES"/></PackageProject>'
)


@pytest.fixture
def package(xliff):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("job.sdlproj", PROJECT)
        for lang in ("en-US", "fr-FR", "es-ES"):
            for name in "ab":
                body = f'<trans-unit id="1"><source>Text {name}</source></trans-unit>'
                file = xliff.create_v1(body, file_attributes=f'target-language="{lang}"')
                archive.writestr(f"{lang}/{name}.sdlxliff", file.data)
    return output.getvalue()


def test_merge_targets_modifies_only_target_language_members(package):
    settings = FilterContext("job.sdlppx", "en", "es-MX")
    document = packages.extract_units(package, settings)
    assert (document.target_lang, len(document.units)) == ("es-ES", 2)
    return_package = merge_by_index(packages, package, settings, {1: TargetUnit("Texto b")})
    assert [unit.target for unit in packages.extract_units(return_package, settings).units] == [
        "",
        "Texto b",
    ]
    original_archive, merged_archive = (
        zipfile.ZipFile(io.BytesIO(data)) for data in (package, return_package)
    )
    changed_members = [
        name
        for name in original_archive.namelist()
        if original_archive.read(name) != merged_archive.read(name)
    ]
    assert changed_members == ["job.sdlproj", "es-ES/b.sdlxliff"]
    assert b'PackageType="ReturnPackage"' in merged_archive.read("job.sdlproj")


def test_language_mismatch_error_lists_package_languages(package):
    with pytest.raises(UserError, match=r"no files for de; .* fr-FR, es-ES"):
        packages.extract_units(package, FilterContext("job.sdlppx", "en", "de"))
