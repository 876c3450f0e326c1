"""Extract, segment and merge a document as a project does."""

from hypothesis import strategies as st

from cat_tool.core.segmentation import assemble_target, segment_text
from cat_tool.core.tagged import Tag, TagKind, parse_tagged_text, serialize_tagged_text
from cat_tool.filters.configured_filter import ConfiguredFilter
from cat_tool.filters.document import FilterContext, TargetUnit

WORDS = st.sampled_from(["one", "Two", "año", "straße", "Done.", "Next!", "漢字", "😀x", "a1"])
SPECIAL_TEXTS = st.sampled_from(
    [
        "uno",
        "dos tres",
        "R&D",
        "&amp;",
        "<b>",
        "<1>",
        '"q"',
        "it's",
        "ñ",
        "日本",
        "*",
        "_x0041_",
        "a_b",
        "[x]",
        "`",
        "\\",
        "|",
        "#",
        "1.",
        "-",
        "-->",
        "~~",
        "!",
        "«»",
    ]
)


def extract_document(name, data, lang="en", encoding=None):
    return ConfiguredFilter.from_file(name, data).extract_units(
        data, FilterContext(name, lang, encoding=encoding)
    )


def merge_by_index(parser, data, context, target_units):
    units = parser.extract_units(data, context).units
    targets = {units[index].id: target_unit for index, target_unit in target_units.items()}
    return parser.merge_targets(data, context, targets)


def extract_segments(name, data, lang="en"):
    return [
        part
        for unit in extract_document(name, data, lang).units
        for part in _segment_unit(unit, lang)
    ]


def extract_sources(name, data, lang="en"):
    return [part.source for part in extract_segments(name, data, lang)]


def translate_document(name, data, translate, source_lang="en", target_lang="es"):
    """Return the document `data`, with file name `name`, merged with its translations.

    `translate` is a function or a mapping from source to target.
    """
    translate = translate if callable(translate) else translate.get
    document = extract_document(name, data, source_lang)
    target_units = {}
    for unit in document.units:
        parts = _segment_unit(unit, source_lang)
        if any(targets := [translate(part.source) for part in parts]):
            target_units[unit.id] = TargetUnit(assemble_target(parts, targets, target_lang))
    context = FilterContext(name, source_lang, target_lang, document.encoding)
    return ConfiguredFilter.from_file(name, data).merge_targets(data, context, target_units)


def to_uppercase(source):
    return serialize_tagged_text(
        piece.upper() if isinstance(piece, str) else piece for piece in parse_tagged_text(source)
    )


def draw_target(draw, source, words=SPECIAL_TEXTS):
    """Draw a random target for `source`, with its tags permuted within their nesting levels."""

    def permute_level(pieces):
        blocks = [[draw(words)]]
        for piece in pieces:
            if isinstance(piece, str):
                blocks.append([f"w{draw(words)}"] if draw(st.booleans()) else [" w "])
            elif piece.kind is TagKind.CLOSE:
                break
            elif piece.kind is TagKind.OPEN:
                blocks.append([piece, *permute_level(pieces), Tag(piece.number, TagKind.CLOSE)])
            else:
                blocks.append([piece])
        return [piece for block in draw(st.permutations(blocks)) for piece in block]

    return serialize_tagged_text([*permute_level(iter(parse_tagged_text(source))), "z"])


def assert_targets_round_trip(name, data, draw):
    """Merge random targets from `draw` into `data`, and return the merged file.

    Assert that the targets are extracted from it unchanged.
    """
    document = extract_document(name, data)
    targets = [draw_target(draw, unit.source) for unit in document.units]
    target_units = {
        unit.id: TargetUnit(target) for unit, target in zip(document.units, targets, strict=True)
    }
    output = ConfiguredFilter.from_file(name, data).merge_targets(
        data, FilterContext(name, "en", "es"), target_units
    )
    assert [
        _strip_tags_and_whitespace(unit.source) for unit in extract_document(name, output).units
    ] == [*map(_strip_tags_and_whitespace, targets)]
    return output


def _strip_tags_and_whitespace(tagged_text):
    return "".join(
        "".join(piece.split()) for piece in parse_tagged_text(tagged_text) if isinstance(piece, str)
    )


def _segment_unit(unit, lang):
    return segment_text(unit.source, unit.tags, lang, by_paragraph=not unit.splittable)
