import pytest

from cat_tool.filters.document import TargetUnit
from translations_db.records.enums import Status

UNIT = (
    '<unit id="u" name="key"><originalData><data id="d">&lt;br/&gt;</data></originalData>'
    '<segment state="final" subState="my:own"><source>One<ph id="1" dataRef="d"/>'
    '<sc id="2" subType="xlf:b"/>two<ec startRef="2"/></source><target order="3">Uno</target>'
    "</segment><ignorable><source> </source></ignorable>"
    '<segment><source xml:space="preserve">Three <pc id="3">four</pc></source></segment></unit>'
)


def test_extract_units_reads_codes_and_skips_ignorable(xliff):
    first, second = xliff.create_v2(UNIT).units
    assert (first.source, first.status, first.context) == ("One<1/><2>two</2>", Status.FINAL, "key")
    assert (first.tags[1].label, first.tags[1].separates_words, first.tags[2].style) == (
        "<br/>",
        True,
        "b",
    )
    assert (second.source, second.status) == ("Three <1>four</1>", Status.NEW)


def test_merge_targets_preserves_order_attribute_and_sets_trg_lang(xliff):
    merged = xliff.create_v2(UNIT).merge_targets(
        TargetUnit("<2>dos</2><1/>uno"), TargetUnit("<1>4</1> 3")
    )
    assert merged.get_attributes("segment") == {"state": "translated"}
    assert '<target order="3"><sc id="2" subType="xlf:b"/>dos<ec startRef="2"/><ph' in merged.text
    assert '<target xml:space="preserve"><pc id="3">4</pc> 3</target>' in merged.text
    assert merged.root.get("trgLang") == "es"


@pytest.mark.parametrize(
    ("status", "state"),
    [(Status.DRAFT, "initial"), (Status.REJECTED, "initial"), (Status.APPROVED, "reviewed")],
)
def test_merge_targets_maps_status_to_state(xliff, status, state):
    merged = xliff.create_v2(UNIT).merge_targets(TargetUnit("Uno", status))
    assert merged.get_attributes("segment")["state"] == state


def test_missing_state_defaults_to_initial_only_if_file_has_states(xliff):
    unit = '<unit id="v"><segment><source>One</source><target>Uno</target></segment></unit>'
    assert xliff.create_v2(unit).units[0].status is Status.TRANSLATED
    assert xliff.create_v2(unit + UNIT).units[0].status is Status.DRAFT


def test_merge_targets_inserts_notes_before_original_data(xliff):
    merged = xliff.create_v2(UNIT).merge_targets(TargetUnit("Uno", Status.FINAL, notes=["Why?"]))
    assert "<notes><note>Why?</note></notes><originalData>" in merged.text
    assert merged.units[0].notes == ("Why?",)


def test_extract_units_reads_size_restriction_and_inherited_lock(xliff):
    limit = 'xmlns:s="urn:oasis:names:tc:xliff:sizerestriction:2.0" s:sizeRestriction="2,30"'
    unit = f'<unit id="u" {limit}><segment><source>One</source></segment></unit>'
    [extracted_unit] = xliff.create_v2(f'<group id="g" translate="no">{unit}</group>').units
    assert (extracted_unit.max_length, extracted_unit.locked) == (30, True)
