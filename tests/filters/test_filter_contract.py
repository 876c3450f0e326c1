"""The contract of `FileFilter`, for every registered filter and the manual's example."""

import subprocess
import sys

import pytest

from cat_tool.core.errors import UserError
from cat_tool.core.tagged import serialize_tagged_text
from cat_tool.filters.configured_filter import ConfiguredFilter
from cat_tool.filters.document import FilterContext, TargetUnit
from cat_tool.filters.file_filter import Confidence
from cat_tool.filters.registry import get_registry
from tests.filters.office.builders import build_docx, build_odt, build_pptx, build_xlsx, zip_parts
from tests.filters.plugins import install_plugin, read_manual_example

SOURCES = ["Open", "Close", "Open"]


def render_sources(template):
    return "".join(template.format(text, number) for number, text in enumerate(SOURCES, 1))


XLIFF = (
    '<xliff version="1.2"><file source-language="en"><body>'
    + render_sources('<trans-unit id="same"><source>{}</source></trans-unit>')
    + "</body></file></xliff>"
).encode()
SAMPLES = {
    "docx": ("a.docx", build_docx(render_sources("<w:p><w:r><w:t>{}</w:t></w:r></w:p>"))),
    "pptx": ("a.pptx", build_pptx(render_sources("<a:p><a:r><a:t>{}</a:t></a:r></a:p>"))),
    "xlsx": ("a.xlsx", build_xlsx([f"<t>{text}</t>" for text in SOURCES])),
    "odt": ("a.odt", build_odt(render_sources("<text:p>{}</text:p>"))),
    "html": ("a.html", render_sources("<p>{}</p>").encode()),
    "markdown": ("a.md", render_sources("{}\n\n").encode()),
    "subtitles": (
        "a.srt",
        render_sources("{1}\n00:00:0{1},000 --> 00:00:0{1},900\n{0}\n\n").encode(),
    ),
    "text": ("a.txt", render_sources("{}\n").encode()),
    "xliff": ("a.xlf", XLIFF),
    "xliff_package": ("a.mqxlz", zip_parts({"document.mqxliff": XLIFF})),
    "po": ("a.po", render_sources('msgctxt "{1}"\nmsgid "{0}"\nmsgstr ""\n\n').encode()),
    "keyvalue": ("a.kv", render_sources("key{1}={0}\n").encode()),
}


@pytest.fixture(params=[*get_registry().filters, "keyvalue"])
def sample(request, tmp_path):
    name, data = SAMPLES[request.param]
    with install_plugin(tmp_path, "keyvalue_filter", read_manual_example()):
        configured_filter = ConfiguredFilter.from_file(name, data)
        assert configured_filter.descriptor.id == request.param
        yield configured_filter, data, FilterContext(name, "en", "es")


def test_detect_format_matches_only_declared_extensions(sample):
    configured_filter, data, _ = sample
    detect_format = configured_filter.file_filter.detect_format
    for extension in configured_filter.descriptor.extensions:
        assert detect_format(f"a{extension.upper()}", data) >= Confidence.EXTENSION
    assert detect_format("a.unknown", b"text") is Confidence.NONE


def test_extract_units_is_deterministic_and_in_document_order(sample):
    configured_filter, data, context = sample
    document = configured_filter.extract_units(data, context)
    assert [unit.source for unit in document.units] == SOURCES
    assert configured_filter.extract_units(data, context._replace(file_name="renamed")) == document


def test_merge_without_targets_returns_original_bytes(sample):
    configured_filter, data, context = sample
    assert configured_filter.merge_targets(data, context, {}) == data


@pytest.mark.parametrize("index", range(len(SOURCES)))
def test_merge_replaces_only_unit_with_target(sample, index):
    configured_filter, data, context = sample
    target = serialize_tagged_text(['Año & "日本" 1 < 2'])
    unit = configured_filter.extract_units(data, context).units[index]
    output = configured_filter.merge_targets(data, context, {unit.id: TargetUnit(target)})
    units = configured_filter.extract_units(output, context).units
    expected = [*SOURCES[:index], target, *SOURCES[index + 1 :]]
    assert [unit.target or unit.source for unit in units] == expected


def test_extract_rejects_binary_data_with_file_name(sample):
    configured_filter, _, context = sample
    with pytest.raises(UserError, match=rf"\A{context.file_name}[:,](?!.*plug-in)"):
        configured_filter.extract_units(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0\0", context)


def test_listing_filters_imports_no_parser():
    script = (
        "import sys; from cat_tool.filters.registry import list_extensions; "
        "print('.docx' in list_extensions(), {'lxml', 'markdown_it'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True set()\n"
