from itertools import count
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from cat_tool.core.tagged import parse_tagged_text, serialize_tagged_text
from cat_tool.filters.document import FilterContext, TargetUnit
from cat_tool.filters.xliff import files
from translations_db.records.enums import Status

TWO_SEGMENTS = (
    '<trans-unit id="1"><source><g id="1">One. Two.</g></source><seg-source><g id="1">'
    '<mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2">Two.</mrk></g></seg-source>'
    "{}</trans-unit>"
)


def build_unit(source, children="", attributes=""):
    return f'<trans-unit id="1" {attributes}><source>{source}</source>{children}</trans-unit>'


def test_extract_units_reads_target_status_notes_max_length_and_context(xliff):
    children = '<target state="signed-off">Abrir</target><note>A verb</note>'
    children += "<alt-trans><target>Abierto</target></alt-trans>"
    [unit] = xliff.create_v1(
        build_unit("Open", children, 'resname="menu" maxwidth="9" size-unit="char"')
    ).units
    assert (unit.source, unit.target, unit.status) == ("Open", "Abrir", Status.APPROVED)
    assert (unit.notes, unit.max_length, unit.context) == (("A verb",), 9, "menu")


def test_extract_units_ignores_alt_trans_and_pixel_width(xliff):
    [unit] = xliff.create_v1(
        build_unit("A", "<alt-trans><target>B</target></alt-trans>", 'maxwidth="9"')
    ).units
    assert (unit.target, unit.status, unit.max_length) == ("", Status.NEW, None)


def test_stateless_copy_of_source_has_status_new(xliff):
    assert (
        xliff.create_v1(build_unit("Open", "<target>Open</target>")).units[0].status is Status.NEW
    )


def test_merge_targets_inserts_missing_marks_in_source_order(xliff):
    marks = [f'<mrk mtype="seg" mid="{index}">S{index}</mrk>' for index in range(5)]
    children = f"<seg-source>{' '.join(marks)}</seg-source><target>{marks[2]}</target>"
    merged = xliff.create_v1(build_unit("S", children)).merge_targets(
        *(TargetUnit(f"T{index}") for index in range(5))
    )
    assert "".join(merged.root.find(".//{*}target").itertext()) == "T0 T1 T2 T3 T4"


def test_unit_inherits_lock_from_group(xliff):
    assert xliff.create_v1(f'<group translate="no">{build_unit("Open")}</group>').units[0].locked


@pytest.mark.parametrize(
    ("status", "state"),
    [
        (Status.NEW, "needs-translation"),
        (Status.DRAFT, "needs-review-translation"),
        (Status.TRANSLATED, "translated"),
        (Status.REJECTED, "needs-review-translation"),
        (Status.APPROVED, "signed-off"),
        (Status.FINAL, "final"),
    ],
)
def test_status_round_trips_through_state_attribute(xliff, status, state):
    merged = xliff.create_v1(build_unit("Open")).merge_targets(TargetUnit("Abrir", status))
    assert merged.get_attributes("target")["state"] == state
    assert merged.units[0].status is status
    assert bool(merged.units[0].notes) == (status is Status.REJECTED)


def test_merge_targets_writes_lock_and_note(xliff):
    merged = xliff.create_v1(build_unit("Open")).merge_targets(
        TargetUnit("Abrir", locked=True, notes=["a < b"])
    )
    assert (merged.units[0].locked, merged.units[0].notes) == (True, ("a < b",))


def test_merge_targets_returns_identical_bytes_for_unchanged_target(xliff):
    file = xliff.create_v1(build_unit("Open", "<target  state='x-own'>Abrir</target>"))
    assert file.merge_targets(TargetUnit("Abrir", Status.DRAFT)).data == file.data


def test_whitespace_round_trips_with_xml_space_preserve(xliff):
    body = build_unit("A  B", "<target>a\n\tb</target>") + build_unit(" C\n")
    merged = xliff.create_v1(body, file_attributes='xml:space="preserve"').merge_targets(
        None, TargetUnit("c")
    )
    assert (merged.units[0].source, merged.units[0].target) == ("A  B", "a\n\tb")
    assert '<target state="translated"> c\n</target>' in merged.text
    assert merged.get_attributes("file")["target-language"] == "es"


def test_merge_targets_copies_inter_segment_content(xliff):
    file = xliff.create_v1(TWO_SEGMENTS.format(""))
    assert [unit.source for unit in file.units] == ["One.", "Two."]
    assert (
        '<target state="translated"><g id="1"><mrk mtype="seg" mid="1">Uno.</mrk> '
        '<mrk mtype="seg" mid="2">Dos.</mrk></g></target>'
    ) in file.merge_targets(TargetUnit("Uno."), TargetUnit("Dos.", Status.FINAL)).text


def test_unit_state_is_minimum_of_segment_states(xliff):
    merged = xliff.create_v1(TWO_SEGMENTS.format("")).merge_targets(TargetUnit("Uno."))
    assert merged.get_attributes("target")["state"] == "needs-translation"


def test_merge_targets_inserts_missing_segment_before_existing_mark(xliff):
    file = xliff.create_v1(
        TWO_SEGMENTS.format('<target><mrk mtype="seg" mid="2">Dos.</mrk></target>')
    )
    assert (
        'mid="1">Uno.</mrk> <mrk mtype="seg" mid="2">Dos.'
        in file.merge_targets(TargetUnit("Uno.")).text
    )


def test_unsegmented_target_extracts_as_single_unit(xliff):
    [unit] = xliff.create_v1(TWO_SEGMENTS.format('<target><g id="1">Uno y dos.</g></target>')).units
    assert (unit.source, unit.target) == ("One. Two.", "Uno y dos.")


def test_enclosing_codes_extract_as_style_without_tags(xliff):
    file = xliff.create_v1(
        build_unit('<bpt id="1">&lt;b&gt;</bpt>Open<ept id="1">&lt;/b&gt;</ept>')
    )
    assert (file.units[0].source, file.units[0].style) == ("Open", "b")
    assert '&lt;b&gt;</bpt>Abrir<ept id="1">' in file.merge_targets(TargetUnit("Abrir")).text


def test_codes_match_by_native_markup_before_id(xliff):
    target = '<target><ph id="1">{b}</ph> y <ph id="2">{a}</ph></target>'
    [unit] = xliff.create_v1(
        build_unit('<ph id="1">{a}</ph> and <ph id="2">{b}</ph>', target)
    ).units
    assert (unit.source, unit.target) == ("<1/> and <2/>", "<2/> y <1/>")
    assert unit.tags[1].label == "{a}"


def test_overlapping_spans_extract_as_placeholders(xliff):
    source = 'a<bx id="1"/>b<bx id="2"/>c<ex id="1"/>d<ex id="2"/>e'
    assert xliff.create_v1(build_unit(source)).units[0].source == "a<1>b<2/>c</1>d<3/>e"


def test_subflow_extracts_and_merges_as_separate_unit(xliff):
    file = xliff.create_v1(build_unit('See <ph id="1">&lt;img alt="<sub>a cat</sub>"&gt;</ph>'))
    assert [unit.source for unit in file.units] == ["See <1/>", "a cat"]
    merged = file.merge_targets(TargetUnit("<1/> mira"), TargetUnit("un gato"))
    assert [unit.target for unit in merged.units] == ["<1/> mira", "un gato"]
    assert merged.merge_targets(TargetUnit("Ve <1/>")).units[1].target == "un gato"
    assert file.merge_targets(None, TargetUnit("un gato")).units[1].target == "un gato"


@pytest.mark.parametrize("target", ["a b", "a </1>b<1>", "a <1>b</1><2/>"])
def test_merge_targets_rejects_invalid_tags(xliff, target):
    with pytest.raises(UserError, match=r"a\.xlf, line 1: tag"):
        xliff.create_v1(build_unit('a <g id="1">b</g>')).merge_targets(TargetUnit(target))


def test_file_parts_for_other_language_are_locked_and_unmodified(xliff):
    parts = "".join(
        f'<file source-language="en" target-language="{lang}"><body>{body}</body></file>'
        for lang, body in (("it", ""), ("fr", build_unit("One")), ("es", build_unit("One")))
    )
    file = xliff(f'<xliff version="1.2">{parts}</xliff>'.encode())
    assert [unit.locked for unit in file.units] == [True, False]
    assert files.extract_units(file.data, FilterContext("a.xlf")).target_lang == "fr"
    merged = file.merge_targets(TargetUnit("", Status.NEW, locked=True), TargetUnit("Uno"))
    assert 'target-language="fr"><body><trans-unit id="1"><source>' in merged.text
    assert [unit.target for unit in merged.units] == ["", "Uno"]


def test_extract_units_rejects_non_xliff_root(xliff):
    with pytest.raises(UserError, match="root element is <tmx>"):
        xliff(b"<tmx/>")


WORDS = st.text("ab <>/1&\\é\n", min_size=1, max_size=6).map(lambda text: escape(f"a{text}b"))
CODE_TEMPLATES = ['<g id="#">{}</g>', '<bpt id="#">[</bpt>{}<ept id="#">]</ept>', '<x id="#"/>{}']
CODE_TEMPLATES += ['<bx id="#"/>{}', '<mrk mtype="term" mid="#">{}</mrk>', '{}<ph id="#">%s</ph>']
CONTENT = st.recursive(
    WORDS,
    lambda inner: st.one_of(
        st.builds(str.format, st.sampled_from(CODE_TEMPLATES), inner),
        st.builds("{}{}".format, inner, inner),
    ),
    max_leaves=6,
)


@given(CONTENT)
def test_pseudo_translated_target_preserves_source_structure(xliff, content):
    ids = count()
    numbered = "".join(
        str(next(ids) // 3) if character == "#" else character for character in content
    )
    file = xliff.create_v1(build_unit(numbered))
    pieces = parse_tagged_text(file.units[0].source)
    target = serialize_tagged_text(
        piece.replace("a", "A") if isinstance(piece, str) else piece for piece in pieces
    )
    merged = file.merge_targets(TargetUnit(target))
    assert merged.units[0].target == target
    source_tree, target_tree = (
        [
            (element.tag, element.items(), element.text, element.tail)
            for element in side.iterdescendants()
        ]
        for side in merged.root.iter("{*}source", "{*}target")
    )
    assert repr(source_tree).lower() == repr(target_tree).lower()
