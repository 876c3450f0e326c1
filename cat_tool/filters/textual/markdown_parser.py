"""Configure markdown-it to record the end offset of each inline construct."""

import re
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

MAX_NESTING_DEPTH = 100

References = dict[str, Any]  # markdown-it's environment, which collects link definitions
_Rule = Callable[[StateInline, bool], bool]

_RULES: dict[str, _Rule] = {
    "autolink": rules_inline.autolink,
    "backticks": rules_inline.backtick,
    "entity": rules_inline.entity,
    "escape": rules_inline.escape,
    "html_inline": rules_inline.html_inline,
    "image": rules_inline.image,
    "link": rules_inline.link,
    "newline": rules_inline.newline,
}
# Common syntax extensions, which are not translatable.
_EXTENSION = re.compile(
    r"""\[\^[^\s\[\]]+\]:?                      # a footnote
      | \A\[(?:[ xX]|![A-Z]+)\](?=\s)           # a task's box, an alert
      | (?<!\{)\{[#:.][^{}\n]*\}                # attributes
      | \{%[^{}]*%\} | \{\{[<%][^{}]*\}\}       # a template's tag
      | (?<![^\n]):::+[\w-]*                    # a container's fence
      | \$\$[^$]+\$\$ | \$[^\s$\d][^$\n]*(?<!\s)\$(?!\d)  # a formula""",
    re.VERBOSE,
)


def create_parser() -> MarkdownIt:
    """Return a parser whose `parse` yields only blocks; pass their content to `inline.parse`."""
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING_DEPTH})
    markdown.enable(["table", "strikethrough"]).disable(["inline", "text_join"])
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    for name, rule in _RULES.items():
        markdown.inline.ruler.at(name, _record_end_offset(rule))
    markdown.inline.ruler.before("link", "extension", _record_end_offset(_parse_extension))
    markdown.block.ruler.at("reference", _parse_reference)
    return markdown


def _parse_reference(state: StateBlock, start_line: int, end: int, silent: bool) -> bool:
    """Parse the link definition at `start_line`, unless it is a one-word footnote, which has the
    same syntax.
    """
    is_footnote = state.src.startswith("[^", state.bMarks[start_line] + state.tShift[start_line])
    return not is_footnote and rules_block.reference(state, start_line, end, silent)


def _record_end_offset(rule: _Rule) -> _Rule:
    def apply_rule(state: StateInline, silent: bool) -> bool:
        token_count = len(state.tokens)
        matched = rule(state, silent)
        if matched and len(state.tokens) > token_count:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return apply_rule


def _parse_extension(state: StateInline, silent: bool) -> bool:
    match = _EXTENSION.match(state.src, state.pos, state.posMax)
    if match is None or (
        match[0].startswith("[") and (silent or _is_link_text_end(state, match.end()))
    ):
        return False
    if not silent:
        state.push("extension", "", 0)
    state.pos = match.end()
    return True


def _is_link_text_end(state: StateInline, position: int) -> bool:
    return state.src.startswith("](", position - 1)
