"""Access Office XML by prefixed names such as `w:p`, in transitional and strict documents."""

import re
from collections.abc import Collection, Hashable
from functools import lru_cache

from cat_tool.filters.xml import Element, get_local_name

_PREFIXES = {
    "w": r"wordprocessingml(/2006)?/main",
    "a": r"drawingml(/2006)?/main",
    "c": r"drawingml(/2006)?/chart|/chartex",
    "m": r"officeDocument(/2006)?/math",
    "p": r"presentationml(/2006)?/main",
    "x": r"spreadsheetml(/2006|/2009/9)?/main|/threadedcomments",
    "mc": r"markup-compatibility/2006",
    "v": r":vml",
    **{odf: rf":xmlns:{odf}:1\.0" for odf in ("office", "style", "text")},
    "draw": r":xmlns:(drawing|dr3d):1\.0",
    "svg": r":xmlns:svg-compatible:1\.0",
}


def get_prefixed_name(element: Element) -> str:
    """Return the tag of `element` as `prefix:name`, or "" for a comment.

    The prefix is empty for an unknown namespace.
    """
    tag = element.tag
    return _abbreviate_tag(tag) if isinstance(tag, str) else ""


@lru_cache(maxsize=4096)
def _abbreviate_tag(tag: str) -> str:
    namespace, _, name = tag.rpartition("}")
    prefixes = (
        prefix for prefix, suffix in _PREFIXES.items() if re.search(f"({suffix})$", namespace)
    )
    return f"{next(prefixes, '')}:{name}"


def qualify_name(element: Element, name: str) -> str:
    """Return `name` qualified with the namespace of `element`."""
    tag = str(element.tag)
    return tag[: tag.rfind("}") + 1] + name


def get_attribute(element: Element | None, attribute: str = "val") -> str:
    """Return the value of `attribute` in the namespace of `element`.

    Return "" if `element` is None or does not have `attribute`.
    """
    return "" if element is None else element.get(qualify_name(element, attribute), "")


def find_child(parent: Element | None, name: str) -> Element | None:
    return None if parent is None else next(parent.iterchildren(qualify_name(parent, name)), None)


def ensure_first_child(parent: Element, name: str) -> Element:
    """Return the child `name` of `parent`, inserting it at index 0 if it is missing."""
    element = find_child(parent, name)
    if element is None:
        parent.insert(0, element := parent.makeelement(qualify_name(parent, name)))
    return element


def ensure_ordered_child(parent: Element, name: str, successor_names: Collection[str]) -> Element:
    """Return the child `name` of `parent`, inserting it if it is missing.

    It is inserted before the first child that is in `successor_names` or in an unknown namespace.
    """
    element = find_child(parent, name)
    if element is None:
        element = parent.makeelement(qualify_name(parent, name))
        successors = (
            child
            for child in parent
            if get_local_name(child) in successor_names or get_prefixed_name(child).startswith(":")
        )
        successor = next(successors, None)
        if successor is None:
            parent.append(element)
        else:
            successor.addprevious(element)
    return element


def compute_fingerprint(element: Element) -> Hashable:
    """Return a hashable key of the tag, attributes and children of `element`, for equality
    comparison.
    """
    return str(element.tag), frozenset(element.items()), *map(compute_fingerprint, element)


def has_ancestor(element: Element, *names: str) -> bool:
    return next(element.iterancestors(*(f"{{*}}{name}" for name in names)), None) is not None
