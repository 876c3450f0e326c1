import pytest

from cat_tool.filters import xml
from cat_tool.filters.document import FilterContext
from cat_tool.filters.xliff import files
from tests.filters.round_trip import merge_by_index

SETTINGS = FilterContext("a.xlf", "en", "es")


class XliffFile:
    """An in-memory XLIFF file with its parsed `root` and extracted `units`."""

    def __init__(self, data):
        self.data = data
        self.text = data.decode()
        self.root = xml.parse_xml(data, "a.xlf").getroot()
        self.units = files.extract_units(data, SETTINGS).units

    @classmethod
    def create_v1(cls, body, root_attributes="", header="", file_attributes='target-language="es"'):
        return cls(
            f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {root_attributes}>'
            f'<file original="a" datatype="plaintext" source-language="en" {file_attributes}>'
            f"<header>{header}</header><body>{body}</body></file></xliff>".encode()
        )

    @classmethod
    def create_v2(cls, units):
        return cls(
            '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en">'
            f'<file id="f">{units}</file></xliff>'.encode()
        )

    def merge_targets(self, *translations):
        targets_by_index = {
            index: translation for index, translation in enumerate(translations) if translation
        }
        return XliffFile(merge_by_index(files, self.data, SETTINGS, targets_by_index))

    def get_attributes(self, name):
        return dict(self.root.find(f".//{{*}}{name}").attrib)


@pytest.fixture(scope="session")
def xliff():
    return XliffFile
