"""Benchmark the `new` and `export` commands on documents of 10,000 and 100,000 words.

python -m benchmarks.document_filters [SUFFIX...]
"""

import random
import sys
from collections.abc import Callable
from itertools import accumulate, takewhile
from xml.sax.saxutils import escape

from benchmarks.harness import (
    MANUALS_ES,
    ResourceUsage,
    create_temporary_home,
    read_lines,
    report_result,
    run_cli,
)
from cat_tool.filters.archive import Archive
from testing.shared_data import SHARED_DIRECTORY

SAMPLE_DIRECTORY = SHARED_DIRECTORY / "formats"

Paragraph = list[tuple[str, bool]]  # runs of text, and whether each is bold


def generate_paragraphs(word_count: int) -> list[Paragraph]:
    """Return about `word_count` words as paragraphs of three corpus sentences, split into runs
    of about five words.
    """
    random_generator = random.Random(1)
    corpus = read_lines(MANUALS_ES.get_paths("train")[0])
    lines = [line.split() for line in corpus if len(line) >= 40 and line.endswith(".")]
    count = len([*takewhile(lambda total: total <= word_count, accumulate(map(len, lines)))])
    paragraphs = []
    for start in range(0, count, 3):
        remaining_words = [word for line in lines[start : start + 3] for word in line]
        paragraphs.append(runs := [])
        while remaining_words:
            size = random_generator.randint(1, 9)
            runs.append(
                (escape(" ".join(remaining_words[:size]) + " "), random_generator.random() < 0.1)
            )
            del remaining_words[:size]
    return paragraphs


def render_paragraphs(
    text: list[Paragraph], paragraph_template: str, plain_template: str, bold_template: str
) -> str:
    return "".join(
        paragraph_template.format(
            "".join(
                (bold_template if is_bold else plain_template).format(run) for run, is_bold in runs
            )
        )
        for runs in text
    )


def insert_into_sample(sample: str, part: str, anchor: str, content: str) -> bytes:
    archive = Archive((SAMPLE_DIRECTORY / sample).read_bytes(), sample)
    xml = archive.read_member(part).decode().replace(anchor, content + anchor, 1)
    return archive.rewrite_members({part: xml.encode()})


def build_docx(text: list[Paragraph]) -> bytes:
    run = '<w:r w:rsidR="00A1"><w:rPr>%s<w:sz w:val="22"/><w:lang w:val="en-US"/></w:rPr>'
    run += '<w:t xml:space="preserve">{}</w:t></w:r>'
    body = render_paragraphs(text, "<w:p>{}</w:p>", run % "", run % "<w:b/>")
    return insert_into_sample("docx/spelling.docx", "word/document.xml", "<w:sectPr", body)


def build_odt(text: list[Paragraph]) -> bytes:
    bold = '<text:span text:style-name="T1">{}</text:span>'
    body = render_paragraphs(text, "<text:p>{}</text:p>", "{}", bold)
    return insert_into_sample("odt/TestDocument01.odt", "content.xml", "</office:text>", body)


def build_pptx(text: list[Paragraph]) -> bytes:
    run = '<a:r><a:rPr lang="en-US" %s/><a:t>{}</a:t></a:r>'
    body = render_paragraphs(text, "<a:p>{}</a:p>", run % "", run % 'b="1"')
    return insert_into_sample("pptx/sample.pptx", "ppt/slides/slide1.xml", "</p:txBody>", body)


def build_xlsx(text: list[Paragraph]) -> bytes:
    body = render_paragraphs(text, '<row><c t="inlineStr"><is><t>{}</t></is></c></row>', "{}", "{}")
    return insert_into_sample("xlsx/sample.xlsx", "xl/worksheets/sheet1.xml", "</sheetData>", body)


BUILDERS: dict[str, Callable[[list[Paragraph]], bytes]] = {
    "docx": build_docx,
    "pptx": build_pptx,
    "xlsx": build_xlsx,
    "odt": build_odt,
    "html": lambda text: render_paragraphs(text, "<p>{}</p>\n", "{}", "<b>{}</b>").encode(),
    "md": lambda text: render_paragraphs(text, "{}\n\n", "{}", "[{}](x)").encode(),
    "srt": lambda text: render_paragraphs(
        text, "1\n0:0:1,0 --> 0:0:2,0\n{}\n\n", "{}", "<i>{}</i>"
    ).encode(),
    "txt": lambda text: render_paragraphs(text, "{}\n", "{}", "{}").encode(),
}


def measure_round_trip(suffix: str, word_count: int) -> tuple[ResourceUsage, ResourceUsage]:
    """Return the resource usage of `new` and `export` for a fully translated document of type
    `suffix` with `word_count` words.
    """
    with create_temporary_home() as directory:
        document, project = directory / f"document.{suffix}", directory / "job.catproj"
        document.write_bytes(BUILDERS[suffix](generate_paragraphs(word_count)))
        import_usage = run_cli("new", project, "--from", "en", "--to", "es", document)
        run_cli("draft", project, "--pseudo")
        return import_usage, run_cli("export", project, directory / "out", "--unfinished")


def main(*suffixes: str) -> None:
    for suffix in suffixes or BUILDERS:
        sizes = (10_000, 100_000, 1_000_000) if suffix == "docx" else (10_000, 100_000)
        for word_count in sizes:
            targets = (
                ("3 s", "2 s") if (suffix, word_count) == ("docx", 100_000) else ("linear",) * 2
            )
            usages = measure_round_trip(suffix, word_count)
            for command, target, usage in zip(("new", "export"), targets, usages, strict=True):
                report_result(f"{command}, {suffix} of {word_count:,} words", target, usage)


if __name__ == "__main__":
    main(*sys.argv[1:])
