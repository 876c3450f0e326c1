import pytest

from cat_tool.filters.document import TargetUnit
from cat_tool.filters.xliff import memoq, phrase, trados
from translations_db.records.enums import Status

TRADOS_XMLNS = f'xmlns:sdl="{trados.NAMESPACE}"'
MEMOQ_XMLNS = f'xmlns:mq="{memoq.NAMESPACE}"'
PHRASE_ATTRIBUTES = f'xmlns:m="{phrase.NAMESPACE}" m:level="1"'
STATUSES_EXCEPT_NEW = [status for status in Status if status is not Status.NEW]


def build_trados_unit(source, target="", properties=""):
    mark = '<mrk mtype="seg" mid="1_x0020_a">{}</mrk>'
    return (
        f'<trans-unit id="u"><source>{source}</source><seg-source>{mark.format(source)}'
        f"</seg-source><target>{mark.format(target)}</target>"
        f'<sdl:seg-defs><sdl:seg id="1 a" {properties}/></sdl:seg-defs></trans-unit>'
    )


def test_trados_extracts_status_lock_and_tag_definitions(xliff):
    tags = '<sdl:tag-defs><sdl:tag id="5"><sdl:bpt>&lt;cf bold=True&gt;</sdl:bpt></sdl:tag>'
    structure = '<trans-unit id="s" translate="no"><source><x id="0"/></source></trans-unit>'
    body = build_trados_unit(
        'a <g id="5">b</g>', 'c <g id="5">d</g>', 'conf="RejectedSignOff" locked="true"'
    )
    [unit] = xliff.create_v1(structure + body, TRADOS_XMLNS, f"{tags}</sdl:tag-defs>").units
    assert (unit.target, unit.status, unit.locked) == ("c <1>d</1>", Status.REJECTED, True)
    assert unit.tags[1].style == "b"


@pytest.mark.parametrize("status", STATUSES_EXCEPT_NEW)
def test_trados_merges_status_and_lock_without_standard_attributes(xliff, status):
    merged = xliff.create_v1(build_trados_unit("One"), TRADOS_XMLNS).merge_targets(
        TargetUnit("Uno", status, locked=True)
    )
    assert (merged.units[0].status, merged.units[0].locked) == (status, True)
    assert merged.get_attributes("target") == {}
    assert merged.get_attributes("trans-unit") == {"id": "u"}


def test_trados_preserves_comment_when_target_changes(xliff):
    commented = xliff.create_v1(build_trados_unit("One"), TRADOS_XMLNS).merge_targets(
        TargetUnit("Un", notes=["Why?"])
    )
    [unit] = commented.merge_targets(TargetUnit("Uno")).units
    assert (unit.target, unit.notes) == ("Uno", ("Why?",))


def test_trados_extracts_tracked_changes_as_accepted(xliff):
    target = '<mrk mtype="x-sdl-deleted">Un</mrk><mrk mtype="x-sdl-added">Uno</mrk>'
    assert xliff.create_v1(build_trados_unit("One", target), TRADOS_XMLNS).units[0].target == "Uno"


def test_trados_duplicates_locked_unit_for_new_target(xliff):
    locked_unit = '<trans-unit id="lockTU_1" translate="no"><source>ACME</source></trans-unit>'
    file = xliff.create_v1(
        locked_unit + build_trados_unit('Use <x id="locked1" xid="lockTU_1"/>'), TRADOS_XMLNS
    )
    assert file.units[0].tags[1].label == "ACME"
    merged = file.merge_targets(TargetUnit("Use ya <1/>"))
    unit_id = merged.root.find(".//{*}target//{*}x").get("xid")
    assert unit_id != "lockTU_1"
    assert merged.root.findtext(f".//*[@id='{unit_id}']/{{*}}source") == "ACME"
    assert merged.units[0].target == "Use ya <1/>"


MEMOQ_UNIT = (
    '<trans-unit id="1" mq:status="PreTranslated" mq:maxlengthchars="20"><source>One</source>'
    '<target>Un</target><mq:comments><mq:comment deleted="true">Old</mq:comment></mq:comments>'
    "</trans-unit>"
)


@pytest.mark.parametrize("status", STATUSES_EXCEPT_NEW)
def test_memoq_round_trips_status_lock_and_comments(xliff, status):
    file = xliff.create_v1(MEMOQ_UNIT, MEMOQ_XMLNS)
    assert (file.units[0].status, file.units[0].max_length) == (Status.DRAFT, 20)
    merged = file.merge_targets(TargetUnit("Uno", status, locked=True, notes=["Why?"]))
    [unit] = merged.units
    assert (unit.status, unit.locked, unit.notes) == (status, True, ("Why?",))
    assert merged.get_attributes("trans-unit")["{MQXliff}locked"] == "locked"
    assert merged.get_attributes("target") == {}


def test_memoq_4_writes_only_schema_valid_states(xliff):
    file = xliff.create_v1(MEMOQ_UNIT, MEMOQ_XMLNS, '<tool tool-id="MQ" tool-version="4.0.24"/>')
    merged = file.merge_targets(TargetUnit("Uno", Status.APPROVED))
    assert merged.get_attributes("trans-unit")["{MQXliff}status"] == "ManuallyConfirmed"
    assert merged.units[0].status is Status.APPROVED


def test_phrase_round_trips_textual_tags(xliff):
    body = (
        '<trans-unit id="1" m:confirmed="0" m:locked="false">'
        "<source>{b&gt;Open&lt;b} {1} {2&gt;now&lt;2}</source><target/></trans-unit>"
    )
    file = xliff.create_v1(body, PHRASE_ATTRIBUTES)
    assert (file.units[0].source, file.units[0].tags[1].style) == (
        "<1>Open</1> <2/> <3>now</3>",
        "b",
    )
    merged = file.merge_targets(TargetUnit("<3>Ya</3> <1>abre</1> <2/>"))
    assert merged.root.findtext(".//{*}target") == "{2>Ya<2} {b>abre<b} {1}"
    assert 'm:confirmed="1"' in merged.text


def test_trados_ignores_xml_comments_in_segment(xliff):
    file = xliff.create_v1(
        build_trados_unit("One<!-- c --> more", "<?p i?>Un<!-- c -->"), TRADOS_XMLNS
    )
    assert (file.units[0].source, file.units[0].target) == ("One more", "Un")
    assert file.merge_targets(TargetUnit("Uno más")).units[0].target == "Uno más"


def test_trados_round_trips_control_characters_as_tags(xliff):
    file = xliff.create_v1(build_trados_unit("By e&#x1E;mail"), TRADOS_XMLNS)
    assert file.units[0].source == "By e<1/>mail"
    merged = file.merge_targets(TargetUnit("Per E<1/>Mail")).text
    assert (merged.count("By e&#x1E;mail"), merged.count("Per E&#x1E;Mail")) == (2, 1)
