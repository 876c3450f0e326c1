"""Caches a parse result, so that extraction and merging during an export parse the file once."""

from collections.abc import Callable

from cat_tool.filters.document import FilterContext

type Parser[Parsed] = Callable[[bytes, FilterContext], Parsed]


def parse_for_extraction[Parsed](
    parse: Parser[Parsed], data: bytes, context: FilterContext
) -> Parsed:
    """Return `parse(data, context)`, and store it in `context.parse_cache` if that cache is set.

    The caller must not modify the result.
    """
    parsed = parse(data, context)
    if context.parse_cache is not None:
        context.parse_cache[parse, data] = parsed
    return parsed


def parse_for_merge[Parsed](parse: Parser[Parsed], data: bytes, context: FilterContext) -> Parsed:
    """Remove and return the parse result of `data` from `context.parse_cache`.

    Call `parse` on a cache miss. The caller may modify the result.
    """
    cached: Parsed | None = (context.parse_cache or {}).pop((parse, data), None)
    return parse(data, context) if cached is None else cached
