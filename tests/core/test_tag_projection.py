import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cat_engine.drafts import AlignmentPoint
from cat_tool.core.tag_projection import project_remaining_tags, project_tags, repair_tags
from cat_tool.core.tag_validation import find_tag_errors
from cat_tool.core.tagged import Tag, TagKind, extract_tags, serialize_tagged_text, strip_codes


def parse_alignment(source, target, points):
    source_spans, target_spans = (
        [match.span() for match in re.finditer(r"\w+|\S", text)]
        for text in (strip_codes(source), target)
    )
    return [
        AlignmentPoint(source_spans[int(i)], target_spans[int(j)])
        for i, j in (point.split("-") for point in points.split())
    ]


@pytest.mark.parametrize(
    ("source", "points", "expected"),
    [
        ("Open <1>Settings</1>", "0-1 1-0", "<1>Einstellungen</1> öffnen"),
        ("the <1>rear</1> <2>cover</2>", "0-0 1-2 2-1", "la <2>cubierta</2> <1>trasera</1>"),
        ("a <1>feed roller</1>.", "0-0 1-3 2-1 3-4", "un <1>rodillo de arrastre</1>."),
        ("<1>a <2>red</2> car</1>!", "0-0 1-2 2-1 3-3", "<1>un coche <2>rojo</2></1>!"),
        ("<1/>Stop now<2/>", "0-1 1-0", "<1/>Ahora pare<2/>"),
        ("Note<1/> this", "0-0 1-1", "Observe<1/> esto"),
        ("Press <1/>Start", "0-0 1-1", "Pulse <1/>Inicio"),
        ("<1>Go</1> on", "", "<1>Siga</1> adelante"),
        ("<1>one two</1> b c d", "0-0 1-4 2-1 3-2 4-3", "<1>uno</1> b c d dos"),
        (r"type \<1> <1>here</1>", "0-0 4-4", r"escriba \<1> <1>aquí</1>"),
        ("Press the <1>Start</1> button", "0-0 1-1 3-2", "Pulse el botón <1>Inicio</1>"),
        ("Press the <1>Start</1> button", "", "Pulse el botón <1>Inicio</1>"),
        ("Use a <1>dry</1> cloth", "0-0 1-1 3-2", "Use un paño <1>seco</1>"),
        ("Run <1>setup.exe</1> first", "", "Primero hay que ejecutar <1>setup.exe</1>"),
        ("Go <1>on</1>", "0-0", "<1>Siga</1>"),
        ("<1>Log</1> <2>in</2> now", "0-0 1-0 2-1", "<1>Entre</1> <2>ahora</2>"),
    ],
)
def test_project_tags_uses_word_alignment(source, points, expected):
    target = strip_codes(expected)
    assert project_tags(source, target, parse_alignment(source, target, points)) == expected


def test_repair_tags_keeps_usable_codes_and_fills_empty_pairs():
    source = "Press <1>Start</1> to <2>wash</2><3/>"
    target = "Para <2>lavar</2><3/> pulse <1></1>Inicio"
    assert repair_tags(source, target, []) == "Para <2>lavar</2><3/> pulse <1>Inicio</1>"


def test_project_tags_handles_nesting_beyond_recursion_limit():
    numbers = range(1, 1500)
    source = "".join(f"<{n}>" for n in numbers) + "a" + "".join(f"</{n}>" for n in numbers[::-1])
    assert project_tags(source, "b", []) == source.replace("a", "b")


def test_project_remaining_tags_adds_tags_missing_from_prefix():
    source, target = "Open the <1>cover</1> now", "Abra la tapa ahora"
    alignment = parse_alignment(source, target, "0-0 1-1 2-2 3-3")
    for prefix in ("Ab", "Abra la <1>ta", "Abra la <1>tapa</1>"):
        assert (
            project_remaining_tags(source, prefix, target, alignment) == "Abra la <1>tapa</1> ahora"
        )


TEXT = st.text("ab .\\<1>/語", max_size=12)
TREES = st.recursive(TEXT | st.none(), lambda inner: st.lists(inner, max_size=4), max_leaves=10)
ANY_TAG = st.builds(Tag, st.integers(1, 3), st.sampled_from(TagKind))


def serialize_tree(tree):
    numbers = iter(range(1, 1000))

    def flatten_node(node):
        if isinstance(node, str):
            return [node]
        number = next(numbers)
        if node is None:
            return [Tag(number, TagKind.PLACEHOLDER)]
        child_pieces = [piece for child in node for piece in flatten_node(child)]
        return [Tag(number, TagKind.OPEN), *child_pieces, Tag(number, TagKind.CLOSE)]

    return serialize_tagged_text(piece for node in tree for piece in flatten_node(node))


def draw_alignment(data, source, target):
    def build_span_strategy(text):
        return st.tuples(*[st.integers(0, len(text))] * 2).map(lambda ends: tuple(sorted(ends)))

    return data.draw(
        st.lists(
            st.builds(
                AlignmentPoint,
                build_span_strategy(strip_codes(source)),
                build_span_strategy(target),
            ),
            max_size=8,
        )
    )


@settings(derandomize=True, max_examples=300)
@given(st.lists(TREES, max_size=4).map(serialize_tree), TEXT, st.data())
def test_project_tags_preserves_text_and_nesting_for_any_alignment(source, target, data):
    tagged_target = project_tags(source, target, draw_alignment(data, source, target))
    assert strip_codes(tagged_target) == target
    assert Counter(extract_tags(tagged_target)) == Counter(extract_tags(source))
    errors = {error.code for error in find_tag_errors(source, tagged_target)}
    has_enough_text = len("".join(target.split())) >= len(extract_tags(source)) // 2
    assert errors <= (set() if has_enough_text else {"tag-pair-empty"})


@given(st.lists(TEXT | ANY_TAG, max_size=8).map(serialize_tagged_text), TEXT, st.data())
def test_project_tags_preserves_unpaired_tags(source, target, data):
    tagged_target = project_tags(source, target, draw_alignment(data, source, target))
    assert strip_codes(tagged_target) == target
    assert Counter(extract_tags(tagged_target)) == Counter(extract_tags(source))
