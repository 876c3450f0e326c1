"""Round-trip and schema validation tests on XLIFF files produced by other CAT tools."""

from collections import Counter
from functools import cache

import pytest
from lxml import etree

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.core.tagged import parse_tagged_text, serialize_tagged_text
from cat_tool.filters import xml
from cat_tool.filters.document import FilterContext, Provenance, TargetUnit, TextUnit
from cat_tool.filters.xliff import files
from cat_tool.filters.xliff.project import serialize_project
from tests.filters.round_trip import merge_by_index
from translations_db.records.enums import Status

XSDS = {
    "urn:oasis:names:tc:xliff:document:1.2": "xliff1.2/xliff-core-1.2-transitional.xsd",
    "urn:oasis:names:tc:xliff:document:2.0": "xliff2.1/xliff_core_2.0.xsd",
    "urn:oasis:names:tc:xliff:document:2.2": "xliff2.2/xliff_core_2.2.xsd",
}


@cache
def load_schema(directory, namespace):
    xml_schema_path = directory / "xliff2.1/informativeCopiesOf3rdPartySchemas/w3c/xml.xsd"
    imports = {
        "http://www.w3.org/XML/1998/namespace": xml_schema_path,
        namespace: directory / XSDS[namespace],
    }
    lines = (
        f'<import namespace="{uri}" schemaLocation="{path.as_uri()}"/>'
        for uri, path in imports.items()
    )
    text = f'<schema xmlns="http://www.w3.org/2001/XMLSchema">{"".join(lines)}</schema>'
    return etree.XMLSchema(etree.fromstring(text))


def count_schema_errors(shared, data):
    tree = xml.parse_xml(data, "sample")
    namespace = etree.QName(tree.getroot()).namespace
    if namespace not in XSDS:
        return Counter()
    validator = load_schema(shared / "formats/schemas", namespace)
    validator.validate(tree)
    return Counter(error.message.partition(" Expected")[0] for error in validator.error_log)


def convert_to_uppercase(tagged_text):
    return serialize_tagged_text(
        piece.upper() if isinstance(piece, str) else piece
        for piece in parse_tagged_text(tagged_text)
    )


@pytest.mark.parametrize("directory", ["xliff12", "xliff2", "sdlxliff", "mqxliff", "mxliff"])
def test_xliff_samples_round_trip_without_new_schema_errors(shared_directory, directory):
    paths = sorted((shared_directory / "formats" / directory).iterdir())
    assert paths
    for path in paths:
        data = path.read_bytes()
        lang = files.extract_units(data, FilterContext(path.name)).target_lang or "es"
        settings = FilterContext(path.name, "en", lang)
        units = files.extract_units(data, settings).units
        assert units, path.name
        unchanged_targets = {
            index: TargetUnit(unit.target, unit.status, unit.locked)
            for index, unit in enumerate(units)
        }
        assert merge_by_index(files, data, settings, unchanged_targets) == data, path.name

        pseudo_targets = {
            index: TargetUnit(
                convert_to_uppercase(unit.source), Status.DRAFT, notes=["A note"] * (index == 0)
            )
            for index, unit in enumerate(units)
            if not unit.locked
        }
        merged_data = merge_by_index(files, data, settings, pseudo_targets)
        for old, new in zip(units, files.extract_units(merged_data, settings).units, strict=True):
            assert new.target == (old.target if old.locked else convert_to_uppercase(new.source)), (
                path.name
            )
            assert set(old.notes) <= set(new.notes), path.name
        new_errors = count_schema_errors(shared_directory, merged_data) - count_schema_errors(
            shared_directory, data
        )
        assert not new_errors, path.name


def test_serialize_project_is_schema_valid_and_round_trips(shared_directory):
    units = [
        TextUnit(
            "A <1>b</1><2/>", "<1>c</1> d<2/>", Status.APPROVED, tags={1: InlineCodeInfo("b", "b")}
        ),
        TextUnit(r"E \<1> f", locked=True, notes=("Why?",), max_length=8),
        TextUnit("G <1>h</1>", "i</1> j<1>", Status.DRAFT),
    ]
    entries = [(unit, Provenance()) for unit in units]
    data = serialize_project([("a.docx", entries[:1]), ("b.html", entries[1:])], "en", "es")
    assert not count_schema_errors(shared_directory, data)
    extracted_units = files.extract_units(data, FilterContext("project.xlf")).units
    for old, new in zip(units[:2], extracted_units, strict=False):
        assert (new.source, new.target, new.status) == (old.source, old.target, old.status)
        assert (new.locked, new.notes, new.max_length) == (old.locked, old.notes, old.max_length)
    assert extracted_units[0].tags[1].style == "b"
    assert extracted_units[2].status is Status.DRAFT
