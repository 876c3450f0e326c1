"""Assign roles to a table's columns, by its header or else by the language of its cells."""

from collections.abc import Sequence

from cat_tool.core import languages
from cat_tool.core.language_identification import (
    can_distinguish,
    detect_foreign_language,
    score_direction,
)
from cat_tool.core.messages import tr
from cat_tool.filters.entries import ImportOptions
from cat_tool.filters.language_pair import select_language_pair
from cat_tool.filters.memories.column_titles import (
    ColumnRole,
    ColumnTitle,
    classify_title,
    find_named_languages,
    has_foreign_language_name,
    is_memory_language,
)
from cat_tool.filters.memories.column_values import (
    has_letters,
    is_flag_list,
    is_status_list,
    is_term_list,
    is_text,
)
from cat_tool.filters.memories.header_detection import may_be_header
from cat_tool.filters.memories.layout import ColumnLayout, format_columns, get_cell
from cat_tool.filters.memories.statuses import StatusField

MAX_HEADER_DEPTH = 10  # rows searched for a header, which may follow title rows

# Thresholds for `score_direction`. Between the first two, the direction is ambiguous.
_MAX_REVERSED_SCORE = -8
_MIN_FORWARD_SCORE = -1
_MIN_CONFIRMED_SCORE = 3

_TEXT_ROLES = {ColumnRole.SOURCE, ColumnRole.TARGET, ColumnRole.REVISION, ColumnRole.UNKNOWN}
_STATUS_FIELDS = {
    ColumnRole.STATUS: StatusField.NAMED,
    ColumnRole.APPROVED: StatusField.APPROVED_FLAG,
    ColumnRole.APPROVAL_STATUS: StatusField.APPROVED_FLAG,
    ColumnRole.FORBIDDEN: StatusField.FORBIDDEN_FLAG,
}

type Rows = Sequence[Sequence[str]]


def find_layout(rows: Rows, options: ImportOptions, is_glossary: bool) -> ColumnLayout:
    """Detect the column roles from sample `rows`; if ambiguous, set `problem` in the result."""
    header = _find_header(rows, options)
    table = _SampledTable(rows, header, options, is_glossary)
    layout = ColumnLayout(*options.columns) if options.columns else table.choose_columns()
    layout = table.add_attributes(layout._replace(header_index=header))
    return layout if options.columns or layout.problem else table.validate_flags(layout)


def _find_header(rows: Rows, options: ImportOptions) -> int | None:
    """Return the index of the header in `rows`, or None if there is no header.

    A row of language names takes precedence over a row of source and target titles.
    """
    if options.has_header is False:
        return None
    scores = [_score_header(rows, index, options) for index in range(len(rows[:MAX_HEADER_DEPTH]))]
    if any(scores):
        return scores.index(max(scores))
    if options.has_header:
        return next((index for index, row in enumerate(rows) if len(row) > 1), 0)
    return None


def _score_header(rows: Rows, index: int, options: ImportOptions) -> int:
    row = rows[index]
    titles = [classify_title(cell, options) for cell in row]
    codes = tuple(title.lang for title in titles if title.lang)
    if select_language_pair(codes, options.source_lang, options.target_lang):
        return 3
    if len(row) < 2 or (index and len(rows[index - 1]) >= len(row)):
        return 0  # weaker evidence counts only at the top of the table
    roles = {title.role for title in titles}
    has_source = ColumnRole.SOURCE in roles or any(
        is_memory_language(code, options, source_only=True) for code in codes
    )
    has_target = bool(roles & {ColumnRole.TARGET, ColumnRole.UNCONFIRMED}) or any(
        languages.is_compatible(code, options.target_lang) for code in codes
    )
    if has_source and has_target and not any(cell.isdigit() for cell in row):
        return 2
    names_language = len(set(codes)) > 1 or any(is_memory_language(code, options) for code in codes)
    has_side = has_source or ColumnRole.TARGET in roles
    return int(names_language or (has_side and len(row) > 2 and len(roles) > 2))


class _SampledTable:
    def __init__(
        self, rows: Rows, header: int | None, options: ImportOptions, is_glossary: bool
    ) -> None:
        self._options, self._is_glossary = options, is_glossary
        self._has_header = header is not None
        self._body = [row for row in rows[0 if header is None else header + 1 :] if len(row) > 1]
        self._labels = next(iter(self._body), ()) if header is None else rows[header]
        self._indexes = range(max(map(len, [self._labels, *self._body])))
        self._titles = [
            classify_title(get_cell(self._labels, index) if self._has_header else "", options)
            for index in self._indexes
        ]
        for index, title in enumerate(self._titles):
            if title.role is ColumnRole.APPROVED and is_term_list(self._get_values(index)):
                self._titles[index] = ColumnTitle(ColumnRole.REVISION)  # text, not a flag
            elif title.role is ColumnRole.LANGUAGE:
                self._body = [
                    row
                    for row in self._body
                    if not has_foreign_language_name(get_cell(row, index), options)
                ]

    def choose_columns(self) -> ColumnLayout:
        if not self._indexes:
            return ColumnLayout(0, 1, problem=tr("no row has two columns"))
        sources, targets = self._find_titled_columns()
        if len(sources) > 1 or len(targets) > 1:
            side, indexes = (tr("source"), sources) if len(sources) > 1 else (tr("target"), targets)
            problem = tr("the {} could be any of the columns {}").format(
                side, self._format_columns(indexes)
            )
            return ColumnLayout((sources or [0])[0], (targets or [1])[0], problem=problem)
        if sources and targets:
            layout = ColumnLayout(sources[0], targets[0])
            is_labeled = self._titles[layout.target].lang
            return layout if is_labeled else self._validate_languages(layout)
        if not self._has_header or set(self._titles) == {ColumnTitle(ColumnRole.UNKNOWN)}:
            return self._infer_layout_from_content()
        untitled = [
            index
            for index in self._find_text_columns()
            if self._titles[index] == ColumnTitle(ColumnRole.UNKNOWN)
        ]
        if len(untitled) == 1 and (sources or targets):
            layout = ColumnLayout((sources or untitled)[0], (targets or untitled)[0])
            if self._score_direction(layout) >= _MIN_CONFIRMED_SCORE:
                return self._validate_languages(layout)
        problem = tr("its columns are {}, but the memory needs final text in {} and {}")
        return ColumnLayout(
            0, 1, problem=problem.format(self._format_columns(self._indexes), *self._options[:2])
        )

    def add_attributes(self, layout: ColumnLayout) -> ColumnLayout:
        """Return `layout` with its note, status, forbidden-term and language columns set."""
        notes, statuses, forbidden_terms, language_codes = [], [], [], []
        for index in self._indexes:
            role, values = self._titles[index].role, self._get_values(index)
            if index in (layout.source, layout.target) or self._is_other_language_column(
                index, layout
            ):
                continue
            if role is ColumnRole.FORBIDDEN and self._is_glossary and is_term_list(values):
                forbidden_terms.append(index)
            elif role in _STATUS_FIELDS:
                statuses.append((index, _STATUS_FIELDS[role]))
            elif is_status_list(values):
                statuses.append((index, StatusField.NAMED))
            elif role is ColumnRole.NOTE or (not self._has_header and index == layout.target + 1):
                notes.append(index)
            elif role is ColumnRole.LANGUAGE:
                language_codes.append(index)
        is_titled = layout.target in self._indexes
        return layout._replace(
            notes=tuple(notes) if self._is_glossary else (),
            statuses=tuple(statuses),
            forbidden_terms=tuple(forbidden_terms),
            language_codes=tuple(language_codes),
            target_lang=self._titles[layout.target].lang if is_titled else "",
        )

    def validate_flags(self, layout: ColumnLayout) -> ColumnLayout:
        """Return `layout`, with `problem` set if a glossary has an untitled boolean column.

        Such a column may mark forbidden terms.
        """
        for index in self._indexes if self._is_glossary and not layout.statuses else ():
            is_untitled = self._titles[index] == ColumnTitle(ColumnRole.UNKNOWN)
            is_extra = index not in (layout.source, layout.target)
            if is_untitled and is_extra and is_flag_list(self._get_values(index)):
                problem = tr(
                    'column {} has yes/no values, which are ignored unless its title is "Approved" '
                    'or "Forbidden"'
                )
                return layout._replace(problem=problem.format(self._format_columns([index])))
        return layout

    def _find_titled_columns(self) -> tuple[list[int], list[int]]:
        """Return the indexes of the source and target candidates, based on the header."""
        source_lang, target_lang = self._options.source_lang, self._options.target_lang
        titles = {
            index: title for index, title in enumerate(self._titles) if title.role in _TEXT_ROLES
        }
        sources = _select_language_columns(titles, source_lang, target_lang)
        remaining = {index: title for index, title in titles.items() if index not in sources}
        targets = _select_language_columns(remaining, target_lang, source_lang)
        unlabeled = {index: title.role for index, title in titles.items() if not title.lang}
        names_both = bool(sources and targets)
        sources = sources or [i for i, role in unlabeled.items() if role is ColumnRole.SOURCE]
        for index, role in unlabeled.items():
            is_target = role is ColumnRole.TARGET and not names_both
            if index not in sources and (is_target or self._is_alternative_target(index, role)):
                targets.append(index)
        return sources, sorted(targets)

    def _is_alternative_target(self, index: int, role: ColumnRole) -> bool:
        """Return whether column `index`, such as "Corrected", also contains translations."""
        codes = find_named_languages(get_cell(self._labels, index), self._options)
        is_target = role in (ColumnRole.TARGET, ColumnRole.REVISION) or any(
            languages.is_compatible(code, self._options.target_lang) for code in codes
        )
        return is_target and is_term_list(self._get_values(index))

    def _infer_layout_from_content(self) -> ColumnLayout:
        indexes = self._find_text_columns()
        if len(indexes) < 2:
            indexes = [i for i in self._indexes if any(map(has_letters, self._get_values(i)))]
        layout = ColumnLayout(indexes[0], indexes[1]) if len(indexes) > 1 else ColumnLayout(0, 1)
        # A glossary's third column holds notes if the first two have the expected languages.
        if len(indexes) > 2 and not (
            self._is_glossary and self._has_unambiguous_target(layout, indexes[2:])
        ):
            problem = tr("it has {} columns of text and no header that names their languages: {}")
            return layout._replace(
                problem=problem.format(len(indexes), self._format_columns(indexes))
            )
        if self._is_reversed(layout):
            layout = ColumnLayout(layout.target, layout.source)
        return self._validate_untitled_layout(self._validate_languages(layout))

    def _validate_untitled_layout(self, layout: ColumnLayout) -> ColumnLayout:
        """Return `layout`, with `problem` set if the first row may be a header or the
        translation direction is ambiguous.
        """
        langs, sides = self._options[:2], (layout.source, layout.target)
        rows = [(get_cell(row, layout.source), get_cell(row, layout.target)) for row in self._body]
        if layout.problem:
            return layout
        if self._options.has_header is None and may_be_header(rows, *langs):
            problem = tr("the first row may be a header: {}").format(self._format_columns(sides))
            return layout._replace(problem=problem)
        if (
            self._score_direction(layout) < _MIN_CONFIRMED_SCORE
            and can_distinguish(*langs)
            and any(source != target for source, target in rows)
        ):
            problem = tr("the columns {} have too little text to show which is {} and which is {}")
            return layout._replace(problem=problem.format(self._format_columns(sides), *langs))
        return layout

    def _is_reversed(self, layout: ColumnLayout) -> bool:
        """Return whether both columns of `layout` score better with their languages swapped."""
        sources, targets = self._get_values(layout.source), self._get_values(layout.target)
        langs = self._options[:2]
        scores = score_direction(sources, [], *langs), score_direction([], targets, *langs)
        return max(scores) < _MIN_FORWARD_SCORE and sum(scores) < _MAX_REVERSED_SCORE

    def _has_unambiguous_target(self, layout: ColumnLayout, other_indexes: list[int]) -> bool:
        """Return whether `layout.target` matches its language better than all `other_indexes`."""
        max_target_words = max(len(value.split()) for value in self._get_values(layout.target))
        return self._score_direction(layout) >= _MIN_CONFIRMED_SCORE and not any(
            self._score_direction(layout._replace(target=index)) >= self._score_direction(layout)
            and max(len(value.split()) for value in self._get_values(index)) <= 2 * max_target_words
            for index in other_indexes
        )

    def _validate_languages(self, layout: ColumnLayout) -> ColumnLayout:
        """Return `layout`, with `problem` set if its columns' languages or order are wrong."""
        sides = layout.source, layout.target
        if self._score_direction(layout) < _MIN_FORWARD_SCORE:
            problem = tr("the columns {} may be in the order {}, {}")
            source_lang, target_lang = self._options[:2]
            return layout._replace(
                problem=problem.format(self._format_columns(sides), target_lang, source_lang)
            )
        for index, other_index, lang in zip(sides, sides[::-1], self._options[:2], strict=True):
            values, other_values = self._get_values(index), self._get_values(other_index)
            if actual_lang := detect_foreign_language(values, lang, other_values):
                problem = tr("column {} seems to be {}, not {}")
                names = map(languages.get_language_name, (actual_lang, lang))
                return layout._replace(
                    problem=problem.format(self._format_columns([index]), *names)
                )
        return layout

    def _is_other_language_column(self, index: int, layout: ColumnLayout) -> bool:
        """Return whether column `index` annotates a language that is not imported.

        A status column must annotate `layout.target`. Any other column may annotate
        `layout.source` or `layout.target`.
        """
        title = self._titles[index]
        owner_indexes = (
            {layout.target} if title.role in _STATUS_FIELDS else {layout.source, layout.target}
        )
        if title.lang:
            langs = self._options[1:2] if title.role in _STATUS_FIELDS else self._options[:2]
            return not any(languages.is_compatible(title.lang, lang) for lang in langs)
        # A repeated title belongs to the nearest language column on its left.
        label = get_cell(self._labels, index)
        if not (self._has_header and label and self._labels.count(label) > 1):
            return False
        text_indexes = (
            left_index
            for left_index in reversed(range(index))
            if left_index in (layout.source, layout.target) or self._titles[left_index].lang
        )
        return next(text_indexes, layout.target) not in owner_indexes

    def _find_text_columns(self) -> list[int]:
        columns = {index: list(filter(is_text, self._get_values(index))) for index in self._indexes}
        return [
            index
            for index, values in columns.items()
            if 2 * len(values) > len(self._body) and (index < 2 or not is_status_list(values))
        ]

    def _score_direction(self, layout: ColumnLayout) -> float:
        sources, targets = self._get_values(layout.source), self._get_values(layout.target)
        return score_direction(sources, targets, *self._options[:2])

    def _get_values(self, index: int) -> list[str]:
        return [cell for row in self._body if (cell := get_cell(row, index))]

    def _format_columns(self, indexes: Sequence[int]) -> str:
        return format_columns(indexes, self._labels)


def _select_language_columns(
    titles: dict[int, ColumnTitle], lang: str, other_lang: str
) -> list[int]:
    """Return the indexes of the `titles` that best match `lang` and are not exactly `other_lang`.

    Exact matches are preferred, then codes without a region, then all compatible codes.
    """
    ranks = {
        index: (title.lang != lang, "-" in title.lang)
        for index, title in titles.items()
        if languages.is_compatible(title.lang, lang) and title.lang != other_lang
    }
    return [index for index, rank in ranks.items() if rank == min(ranks.values())]
