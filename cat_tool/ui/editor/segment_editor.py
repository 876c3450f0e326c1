"""The in-place editor for the target of the active row."""

import math
import re
from typing import override

from PySide6.QtCore import QEvent, QMimeData, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPen,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QWidget

from cat_engine.drafts import Span
from cat_tool.core import tagged
from cat_tool.core.languages import is_unspaced
from cat_tool.core.tagged import Tag, TagKind
from cat_tool.ui.editor import text_comparison
from cat_tool.ui.editor.segment_text_view import MARGIN_PIXELS, TAGGED_MIME_TYPE, SegmentTextView
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.widgets.text_layout.layout import TextLayout, create_text_document
from cat_tool.ui.widgets.theme import get_colors
from translations_db.records.project import Segment

_ENTER_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter
_ARROW_KEY_MOVES = {
    Qt.Key.Key_Up: (-1, QTextCursor.MoveOperation.Up),
    Qt.Key.Key_Down: (1, QTextCursor.MoveOperation.Down),
}
_PAGE_KEY_ROW_OFFSETS = {Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}
_WORD_PATTERN = re.compile(r"\s*\S+")


class SegmentEditor(SegmentTextView):
    """Edits tagged text and displays an inline completion after it."""

    text_edited = Signal(str)  # excludes an input method's pre-edit text
    composing_changed = Signal(bool)
    completion_changed = Signal()
    completion_accepted = Signal(str)
    row_move_requested = Signal(int)  # signed row offset
    hint_requested = Signal()

    def __init__(self, language: str, parent: QWidget | None = None) -> None:
        super().__init__(language, parent)
        self.text = ""
        self.completion = ""  # tagged text suggested after `text`
        self.is_composing = False
        self._is_loading = False
        self._completion_layout: TextLayout | None = None
        self.set_editable(True)
        self.setAcceptRichText(False)
        self.setCursorWidth(2)
        self.setAccessibleName(self.tr("Target text"))
        self.textChanged.connect(self._handle_text_changed)
        self.cursorPositionChanged.connect(self._handle_cursor_moved)

    def load_text(self, text: str, segment: Segment) -> None:
        self._is_loading = True
        self.set_completion("")
        super().load_text(text, segment)
        self.text = text
        self._is_loading = False

    @property
    def is_cursor_at_end(self) -> bool:
        return self.textCursor().atEnd() and not self.textCursor().hasSelection()

    @property
    def completed_text(self) -> str:
        return tagged.serialize_tagged_text(
            [*tagged.parse_tagged_text(self.text), *tagged.parse_tagged_text(self.completion)]
        )

    def insert_text(self, text: str, cursor: QTextCursor | None = None) -> None:
        """Replace the selection of `cursor` with the tagged `text`, as one undo step."""
        if self.isReadOnly():
            return
        cursor = cursor or self.textCursor()
        cursor.beginEditBlock()
        cursor.removeSelectedText()
        self._insert_tagged_text(cursor, text)
        # Prevent Qt from merging subsequent typing into this undo step.
        cursor.setBlockFormat(cursor.blockFormat())
        cursor.endEditBlock()
        self.setTextCursor(cursor)

    def replace_text(self, text: str) -> None:
        cursor = QTextCursor(self.document())
        cursor.select(QTextCursor.SelectionType.Document)
        self.insert_text(text, cursor)

    def replace_span(self, span: Span, replacement: str) -> None:
        """Replace the plain-text `span` with `replacement`, followed by the tags in `span`."""
        cursor = self.create_span_cursor(span)
        selection = self._read_selection(cursor)
        self.insert_text(
            tagged.serialize_tagged_text(
                [replacement, *tagged.extract_tags(selection.tagged_text)]
            ),
            cursor,
        )

    def find_missing_codes(self) -> list[tagged.Piece]:
        return text_comparison.find_missing_codes(self._source, self.text)

    def insert_missing_tag(self) -> bool:
        """Insert the first source tag or placeholder that the target lacks; return False if none.

        A tag pair is inserted around the selected text.
        """
        if not (missing := self.find_missing_codes()):
            return False
        first, cursor = missing[0], self.textCursor()
        selection = self._read_selection(cursor)
        enclosed = tagged.parse_tagged_text(selection.tagged_text)
        closing_tags = (
            [Tag(first.number, TagKind.CLOSE)] if isinstance(first, Tag) and enclosed else []
        )
        self.insert_text(
            tagged.serialize_tagged_text(
                [first, *enclosed, *(tag for tag in closing_tags if tag in missing[1:])]
            )
        )
        return True

    def set_completion(self, completion: str) -> None:
        if completion != self.completion:
            self.completion, self._completion_layout = completion, None
            self.viewport().update()
            self.completion_changed.emit()
            self.content_size_changed.emit()

    def accept_word(self) -> None:
        accepted_pieces: list[tagged.Piece] = []
        for piece in tagged.parse_tagged_text(self.completion):
            if isinstance(piece, str) and (word := self._get_first_word(piece)):
                accepted_pieces.append(word)
                break
            accepted_pieces.append(piece)
        self._insert_completion(tagged.serialize_tagged_text(accepted_pieces))

    def accept_completion(self) -> None:
        self._insert_completion(self.completion)

    def _get_first_word(self, text: str) -> str:
        if is_unspaced(self.language) and text.strip():
            from cat_engine.text.tokens import tokenize_text

            return text[: tokenize_text(text)[0].end]
        match = _WORD_PATTERN.match(text)
        return match.group() if match else ""

    def _insert_completion(self, text: str) -> None:
        if text:
            self.insert_text(text)
            self.completion_accepted.emit(text)

    def _handle_text_changed(self) -> None:
        if self._is_loading:
            return
        self._invalidate_snapshot()
        old_text, completed_text = self.text, self.completed_text
        self.text = self.snapshot.tagged_text
        if self.text != old_text:
            is_appended = self.completion and self.text.startswith(old_text)
            self.set_completion(
                text_comparison.get_completion_suffix(completed_text, self.text)
                if is_appended
                else ""
            )
            self.text_edited.emit(self.text)

    def _handle_cursor_moved(self) -> None:
        if not self.is_cursor_at_end:
            self.set_completion("")

    def get_content_height(self) -> int:
        if not self.completion:
            return super().get_content_height()
        completion_layout, origin = self._get_completion_layout()
        return math.ceil(origin.y() + completion_layout.document.size().height() + MARGIN_PIXELS)

    def _get_completion_layout(self) -> tuple[TextLayout, QPointF]:
        """Return the layout and origin of the completion.

        It is painted outside the document, so it is never stored or copied with the target.
        """
        width = self.viewport().width() - 2 * MARGIN_PIXELS
        self.document().size()  # forces the layout
        layout = self.document().lastBlock().layout()
        last_line = layout.lineAt(layout.lineCount() - 1)
        if self._completion_layout is None or self._completion_layout.document.textWidth() != width:
            line = Line([Run(self.completion, TextStyle.FAINT, tagged=True)], self.language)
            self._completion_layout = TextLayout(create_text_document(self.font(), width), [line])
            word = self._get_first_word(tagged.strip_codes(self.completion))
            indent = last_line.naturalTextWidth() + self._get_trailing_space_width()
            cursor = QTextCursor(self._completion_layout.document)
            block_format = cursor.blockFormat()
            block_format.setTextIndent(indent)
            cursor.setBlockFormat(block_format)
            if indent + self.fontMetrics().horizontalAdvance(word) > width:
                cursor.insertText("\u2028")
        return self._completion_layout, QPointF(MARGIN_PIXELS, MARGIN_PIXELS + last_line.y())

    def _get_trailing_space_width(self) -> float:
        option = self.document().defaultTextOption()
        if option.flags() & QTextOption.Flag.IncludeTrailingSpaces:
            return 0
        return self.fontMetrics().horizontalAdvance(self.text[len(self.text.rstrip(" ")) :])

    def _paint_background(self, painter: QPainter) -> None:
        palette = get_colors()
        is_active = self.hasFocus() and not self.isReadOnly()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(palette.accent, 2) if is_active else QPen(palette.border, 1))
        painter.setBrush(palette.canvas if self.isReadOnly() else palette.surface)
        painter.drawRoundedRect(QRectF(self.viewport().rect()).adjusted(1, 1, -1, -1), 6, 6)
        super()._paint_background(painter)
        if self.completion:
            completion_layout, origin = self._get_completion_layout()
            completion_layout.paint_text(painter, origin)

    @override
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if self.is_composing or _is_altgr(event):
                event.accept()
                return True
            keys = QKeySequence(event.keyCombination())
            if any(keys in action.shortcuts() for action in self.window().actions()):
                event.ignore()
                return True
        return super().event(event)

    @override
    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.is_composing = bool(event.preeditString())
        self.composing_changed.emit(self.is_composing)
        if self.is_composing:
            self.set_completion("")
        super().inputMethodEvent(event)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        has_no_modifiers = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if key in (*_ENTER_KEYS, Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            if self.is_composing or key not in _ENTER_KEYS:
                return
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.insert_text("\n")
            else:
                self.hint_requested.emit()
        elif self.is_composing or not has_no_modifiers or not self._handle_navigation_key(key):
            super().keyPressEvent(event)

    def _handle_navigation_key(self, key: Qt.Key) -> bool:
        if key in _PAGE_KEY_ROW_OFFSETS:
            self.row_move_requested.emit(_PAGE_KEY_ROW_OFFSETS[key])
        elif key in _ARROW_KEY_MOVES and not self.textCursor().movePosition(
            _ARROW_KEY_MOVES[key][1]
        ):
            self.row_move_requested.emit(_ARROW_KEY_MOVES[key][0])
        else:
            return False
        return True

    @override
    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.viewport().update()

    @override
    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()
        if event.reason() not in (
            Qt.FocusReason.PopupFocusReason,
            Qt.FocusReason.MenuBarFocusReason,
        ):
            self.set_completion("")

    @override
    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasFormat(TAGGED_MIME_TYPE) or (source.hasText() and not source.hasUrls())

    @override
    def insertFromMimeData(self, source: QMimeData) -> None:
        if source.hasFormat(TAGGED_MIME_TYPE):
            source_tags = set(tagged.extract_tags(self._source))
            pieces = tagged.parse_tagged_text(bytes(source.data(TAGGED_MIME_TYPE).data()).decode())
            self.insert_text(
                tagged.serialize_tagged_text(
                    piece for piece in pieces if not isinstance(piece, Tag) or piece in source_tags
                )
            )
        else:
            self.insert_text(
                tagged.escape_text(re.sub("\r\n?|[\u2028\u2029]", "\n", source.text()))
            )


def _is_altgr(event: QKeyEvent) -> bool:
    """Return whether `event` types a character with AltGr, which Windows reports as Ctrl+Alt."""
    ctrl_alt = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
    return (
        event.modifiers() & ctrl_alt == ctrl_alt
        and event.text().isprintable()
        and bool(event.text())
    )
