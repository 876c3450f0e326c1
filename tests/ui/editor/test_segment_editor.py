import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont, QKeyEvent, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QApplication

from cat_tool.core import tagged
from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.core.tagged import Tag, TagKind
from cat_tool.ui.editor.segment_editor import SegmentEditor
from cat_tool.ui.widgets.markup import StyledSpan, TextStyle
from cat_tool.ui.widgets.text_layout.tagged_document import DocumentSnapshot, insert_tagged_text
from testing.window_driver import send_input_method_event, send_keys, send_text
from translations_db.records.project import Segment

SOURCE = "Open <1>Settings</1> and <2/> %(count)s"
PIECES = st.lists(
    st.builds(Tag, st.integers(1, 12), st.sampled_from(TagKind))
    | st.text(st.characters(exclude_categories=["Cs"]), max_size=5)
    | st.sampled_from(["%s", "{name}", "<1>", "\\", *"\u00a0\n\r\t\u2028\u2029\ufffc\ufdd0😀"])
)


@pytest.fixture
def create_editor(qtbot):
    def create_widget(text, language="es", source=SOURCE):
        editor = SegmentEditor(language)
        qtbot.addWidget(editor)
        editor.resize(400, 80)
        editor.show()
        editor.load_text(
            text, Segment("a", 1, "d", 0, source, tags={1: InlineCodeInfo("bold", "b")})
        )
        editor.moveCursor(QTextCursor.MoveOperation.End)
        return editor

    return create_widget


# gc.freeze() hides the referrers that Hypothesis looks for.
@pytest.mark.filterwarnings("ignore:It looks like `register_random`")
@given(PIECES)
def test_tagged_text_round_trips_through_document(qapp, pieces):
    text, document = tagged.serialize_tagged_text(pieces), QTextDocument()
    insert_tagged_text(QTextCursor(document), text, QTextCharFormat())
    assert DocumentSnapshot(document).tagged_text == text


def test_backspace_deletes_entire_tag(create_editor):
    editor = create_editor("Abra <1>Ajustes</1>")
    send_keys(editor, "Backspace")
    assert editor.text == "Abra <1>Ajustes"


def test_text_typed_after_tag_is_literal(create_editor):
    editor = create_editor("<2/>")
    send_text(editor, "x<1>")
    assert tagged.parse_tagged_text(editor.text) == [Tag(2, TagKind.PLACEHOLDER), "x<1>"]


def test_editor_preserves_no_break_space_and_line_break(create_editor):
    editor = create_editor("10\u00a0kg")
    send_keys(editor, "Return", "Shift+Return")
    send_text(editor, "b")
    assert editor.text == "10\u00a0kg\nb"


def test_replace_span_maps_offsets_after_emoji_and_tags(create_editor):
    editor = create_editor("😀 <1>uno</1> %(count)s dos")
    editor.replace_span((16, 19), "tres")
    editor.replace_span((2, 5), "un")
    assert editor.text == "😀 <1>un</1> %(count)s tres"


def test_replace_span_preserves_enclosed_tags(create_editor):
    editor = create_editor("la <1>tapa</1> de atrás")
    editor.replace_span((3, 16), "cubierta")
    assert editor.text == "la <1>cubierta</1>"


def test_clipboard_preserves_tags_and_provides_plain_text(create_editor):
    editor = create_editor("a <1>b</1> %(count)s")
    send_keys(editor, "Ctrl+A", "Ctrl+X", "Ctrl+V", "Ctrl+V")
    assert editor.text == "a <1>b</1> %(count)s" * 2
    assert QApplication.clipboard().text() == "a b %(count)s"

    untagged_editor = create_editor("", source="No tags")
    send_keys(untagged_editor, "Ctrl+V")
    assert untagged_editor.text == "a b %(count)s"
    QApplication.clipboard().clear()


def test_paste_inserts_markup_as_literal_text(create_editor):
    editor = create_editor("")
    QApplication.clipboard().setText("<b>x</b> <1>\r\ny")
    send_keys(editor, "Ctrl+V")
    assert tagged.parse_tagged_text(editor.text) == ["<b>x</b> <1>\ny"]
    QApplication.clipboard().clear()


def test_insert_missing_tag_wraps_selection_and_follows_source_order(create_editor):
    editor = create_editor("Abra Ajustes", source="Open <1>Settings</1><2/>")
    editor.setTextCursor(editor.create_span_cursor((5, 12)))
    assert [editor.insert_missing_tag() for _ in range(3)] == [True, True, False]
    assert editor.text == "Abra <1>Ajustes</1><2/>"


def test_insert_missing_tag_includes_format_placeholders(create_editor):
    editor = create_editor("%s ", source="%s of %s in <1/>{name}")
    while editor.insert_missing_tag():
        pass
    assert editor.text == "%s %s<1/>{name}"


def test_insertion_and_subsequent_typing_are_separate_undo_steps(create_editor):
    editor = create_editor("Abra")
    editor.insert_text(" la tapa")
    send_text(editor, "!")
    editor.undo()
    assert editor.text == "Abra la tapa"
    editor.undo()
    assert editor.text == "Abra"


def test_bold_format_updates_when_tag_is_deleted(create_editor):
    def get_bold_ranges():
        ranges = editor.document().firstBlock().layout().formats()
        return [
            (span.start, span.length)
            for span in ranges
            if span.format.fontWeight() == QFont.Weight.Bold
        ]

    editor = create_editor("a <1>bcd</1>")
    assert get_bold_ranges() == [(3, 3)]
    send_keys(editor, "Backspace")
    assert get_bold_ranges() == []


def test_mark_tracks_text_and_is_removed_on_edit(create_editor):
    editor = create_editor("uno dos")
    editor.set_marks("draft", [StyledSpan(4, 7, TextStyle.LOW_CONFIDENCE)])
    send_text(editor, " tres")
    send_keys(editor, "Home")
    send_text(editor, "y ")
    assert editor.get_decorations() == [(6, 9, TextStyle.LOW_CONFIDENCE)]
    editor.replace_span((7, 8), "i")
    assert editor.get_decorations() == []


def test_arabic_text_is_right_to_left_with_atomic_placeholder(create_editor):
    editor = create_editor("تم حذف %(count)s ملف", "ar")
    assert editor.document().characterCount() - 1 == len("تم حذف _ ملف")
    assert editor.cursorRect().x() > 200


def test_text_direction_depends_on_language_not_first_character(create_editor):
    editor = create_editor("USB הוא תקן.", "he")
    assert editor.document().firstBlock().textDirection() is Qt.LayoutDirection.RightToLeft
    send_keys(editor, "Ctrl+A", "Backspace")
    send_text(editor, "USB")
    assert editor.document().firstBlock().textDirection() is Qt.LayoutDirection.RightToLeft


def test_dead_key_sequence_emits_one_edit(create_editor):
    editor, edits = create_editor("caf"), []
    editor.text_edited.connect(edits.append)
    send_input_method_event(editor, preedit="´")
    send_input_method_event(editor, commit="é")
    assert edits == ["café"]


def test_preedit_clears_completion_without_emitting_edit(create_editor):
    editor, edits = create_editor("設定", "ja"), []
    editor.text_edited.connect(edits.append)
    editor.set_completion("を開く")
    send_input_method_event(editor, preedit="を")
    assert (edits, editor.text, editor.completion) == ([], "設定", "")


def test_altgr_combination_inserts_character(create_editor):
    editor = create_editor("")
    modifiers = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
    for event_type in QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress:
        event = QKeyEvent(event_type, Qt.Key.Key_A, modifiers, "á")
        event.ignore()
        QApplication.sendEvent(editor, event)
        assert event.isAccepted()
    assert editor.text == "á"


def test_completion_is_consumed_by_typing_and_accept_word(create_editor):
    editor = create_editor("Ab")
    editor.set_completion("ra <1>los Ajustes</1> ya")
    send_text(editor, "r")
    assert (editor.text, editor.completion) == ("Abr", "a <1>los Ajustes</1> ya")
    editor.accept_word()
    editor.accept_word()
    assert editor.text == "Abra <1>los"
    editor.accept_completion()
    assert (editor.text, editor.completion) == ("Abra <1>los Ajustes</1> ya", "")


@pytest.mark.parametrize("key", ["x", "Left", "Backspace"])
def test_completion_is_cleared_on_mismatch_or_cursor_move(create_editor, key):
    editor = create_editor("Ab")
    editor.set_completion("ra")
    send_keys(editor, key)
    assert editor.completion == ""


def test_long_completion_increases_content_height(create_editor):
    editor = create_editor("Ab")
    single_line_height = editor.get_content_height()
    editor.set_completion("ra la cubierta" * 12)
    assert editor.get_content_height() > 2 * single_line_height
