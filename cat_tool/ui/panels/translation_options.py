"""The panel with translation options for the phrase at the cursor, and their source units."""

import re
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence

from cat_engine.drafts import Span
from cat_tool.core.tagged import escape_text, strip_codes
from cat_tool.drafting.messages import ExampleUnit, PhraseTranslation
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import Card
from cat_tool.ui.widgets.markup import Line, Run, StyledSpan, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.workspace.workspace import Workspace

_MAX_OPTION_COUNT = 5
_MAX_EXAMPLE_COUNT = 3
_MAX_TITLE_LENGTH = 40
_CONTEXT_LENGTH = 40  # characters on each side of the phrase in an example


class TranslationOptionsPanel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._phrase = ""
        self._target_span: Span | None = None  # of the translation of `_phrase` in the target
        self._options: list[PhraseTranslation] = []
        self._expanded_target: str | None = None  # the option whose examples are listed
        self.text_view = StyledTextView()
        self.text_view.setAccessibleName(self.tr("Translations of the phrase under the caret"))
        self.text_view.setFocusPolicy(
            Qt.FocusPolicy.TabFocus
        )  # a click keeps the focus in the editor
        self.body.addWidget(self.text_view)
        workspace.signals.segment_activated.connect(self._clear_options)
        workspace.phrase_highlighted.connect(self._select_phrase)
        workspace.memory_changed.connect(self._request_options)
        self._clear_options()

    def apply_next_option(self) -> None:
        """Replace the current translation with the next option, wrapping around."""
        if self._options:
            current_option = self._get_current_option()
            next_index = self._options.index(current_option) + 1 if current_option else 0
            self._apply_option(self._options[next_index % len(self._options)])

    def delete_current_example(self) -> None:
        if (current_option := self._get_current_option()) and current_option.examples:
            self._delete_example(current_option, current_option.examples[0])
        else:
            self._workspace.notifications.show_hint(
                self.tr("No pair of the memory is behind the word at the caret.")
            )

    def _clear_options(self) -> None:
        self._phrase, self._target_span, self._options = "", None, []
        self.set_title(self.tr("Why this draft"))
        self._show_message(
            self.tr("Put the caret in a word, or select a phrase, to see its translations.")
        )

    def _select_phrase(self, source_span: Span, target_span: Span | None) -> None:
        if self._workspace.state.segment is None:
            return
        phrase = strip_codes(self._workspace.state.segment.source)[slice(*source_span)].strip()
        self._target_span = target_span
        if phrase == self._phrase:
            self._show_options()
        elif phrase:
            self._phrase, self._options, self._expanded_target = phrase, [], None
            truncated = (
                phrase if len(phrase) <= _MAX_TITLE_LENGTH else phrase[:_MAX_TITLE_LENGTH] + "…"
            )
            self.set_title(self.tr("Why this draft: “{}”").format(truncated))
            self.text_view.show_lines([])
            self._request_options()

    def _request_options(self) -> None:
        if self._phrase and self._workspace.memory:
            engine = self._workspace.engine
            request = engine.client.alternatives(self._phrase)
            engine.watch_request(
                request,
                partial(self._handle_options, self._phrase),
                key=self,
                on_error=self._show_message,
            )

    def _handle_options(self, phrase: str, options: list[PhraseTranslation]) -> None:
        if phrase == self._phrase:
            self._options = options[:_MAX_OPTION_COUNT]
            if not options:
                self._show_message(self.tr("The memory has no translation of this yet."))
            self._show_options()

    def _show_message(self, message: str) -> None:
        self.text_view.show_lines([Line([Run(message, TextStyle.SMALL)])])

    def _show_options(self) -> None:
        lines = []
        for option in self._options:
            lines.append(self._build_option_line(option))
            if option.target == self._expanded_target:
                for example in option.examples[:_MAX_EXAMPLE_COUNT]:
                    lines += self._build_example_lines(option, example)
        if any(option != self._get_current_option() for option in self._options):
            lines.append(self._build_hint_line())
        if lines:
            self.text_view.show_lines(lines)

    def _build_option_line(self, option: PhraseTranslation) -> Line:
        if option == self._get_current_option():
            parts = [Run(option.target, TextStyle.STRONG)]
        else:
            parts = [Run(option.target, on_click=partial(self._apply_option, option))]
        if option.is_learned:
            origin = self.tr("your correction")
        elif option.unit_count == 1:
            origin = self.tr("1 pair")
        else:
            origin = self.tr("{:,} pairs").format(option.unit_count)
        arrow = " ▾" if option.target == self._expanded_target else " ▸"
        parts += (
            Run("  "),
            Run(origin + arrow, TextStyle.SMALL, on_click=partial(self._toggle_examples, option)),
        )
        if option.is_learned and option.examples:
            parts += (
                Run(" · ", TextStyle.SMALL),
                self._build_delete_link(option, option.examples[0]),
            )
        return Line(parts, top_margin=2)

    def _build_example_lines(self, option: PhraseTranslation, example: ExampleUnit) -> list[Line]:
        source, target = (
            _build_excerpt(example.source, self._phrase),
            _build_excerpt(example.target, option.target),
        )
        origin = Run(f"{example.origin} · " if example.origin else "", TextStyle.SMALL)
        return [
            Line([source], self._workspace.source_lang, top_margin=4, has_separator=True),
            Line([target], self._workspace.target_lang),
            Line([origin, self._build_delete_link(option, example)]),
        ]

    def _build_delete_link(self, option: PhraseTranslation, example: ExampleUnit) -> Run:
        return Run(
            self.tr("forget"),
            TextStyle.LINK,
            on_click=partial(self._delete_example, option, example),
        )

    def _build_hint_line(self) -> Line:
        hint = self.tr("Click one to swap it in.")
        action = self.window().findChild(QAction, "swap")
        if action and (keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)):
            hint = self.tr("Click one, or press {}, to swap it in.").format(keys)
        return Line([Run(hint, TextStyle.SMALL)], top_margin=4)

    def _get_current_option(self) -> PhraseTranslation | None:
        translation = (
            strip_codes(self._workspace.state.target)[slice(*self._target_span)]
            if self._target_span
            else ""
        )
        return next(
            (
                option
                for option in self._options
                if option.target.casefold() == translation.casefold()
            ),
            None,
        )

    def _toggle_examples(self, option: PhraseTranslation) -> None:
        self._expanded_target = None if option.target == self._expanded_target else option.target
        self._show_options()

    def _apply_option(self, option: PhraseTranslation) -> None:
        text = option.target
        if self._target_span is None:
            self._workspace.insert_text(escape_text(text))
            return
        start, end = self._target_span
        if strip_codes(self._workspace.state.target)[start : start + 1].isupper():
            text = text[:1].upper() + text[1:]
        self._workspace.replace_span((start, end), text)
        self._target_span = start, start + len(text)
        self._show_options()

    def _delete_example(self, option: PhraseTranslation, example: ExampleUnit) -> None:
        """Delete the translation unit of `example` from the memory, after a confirmation prompt.

        There is no prompt if `option` is a learned correction, which reconfirming its segment
        restores.
        """

        def handle_deletion(_: None) -> None:
            self._workspace.notifications.show_status(
                self.tr("Forgot “{}”").format(strip_codes(example.target))
            )
            self._workspace.emit_memory_changed()

        title = self.tr("Delete this pair from the memory?")
        unit_text = f"{strip_codes(example.source)}\n\n{strip_codes(example.target)}"
        if option.is_learned or dialogs.ask_confirmation(self, title, unit_text, self.tr("Delete")):
            engine = self._workspace.engine
            engine.watch_request(engine.client.forget(example.id), handle_deletion)


def _build_excerpt(tagged_text: str, phrase: str) -> Run:
    """Return the context of `phrase` in `tagged_text`, with `phrase` highlighted."""
    text = strip_codes(tagged_text)
    match = re.search(re.escape(phrase), text, re.IGNORECASE)
    start, end = match.span() if match else (0, 0)
    left_context, right_context = text[:start], text[end:]
    left_context = (
        left_context
        if len(left_context) <= _CONTEXT_LENGTH
        else "…" + left_context[-_CONTEXT_LENGTH:]
    )
    right_context = (
        right_context
        if len(right_context) <= _CONTEXT_LENGTH
        else right_context[:_CONTEXT_LENGTH] + "…"
    )
    marks = (
        [StyledSpan(len(left_context), len(left_context) + end - start, TextStyle.HIGHLIGHTED)]
        if match
        else []
    )
    return Run(left_context + text[start:end] + right_context, TextStyle.SMALL, marks)
