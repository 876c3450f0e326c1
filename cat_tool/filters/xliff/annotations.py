"""Preserve target annotations, and references to them, when a target is rewritten."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy

from lxml import etree

from cat_tool.filters.inline_codes import ElementHandling
from cat_tool.filters.xml import Element, get_local_name

_MARKERS = "{*}mrk", "{*}sm", "{*}em"


@contextmanager
def preserve_annotations(
    unit: Element, target: Element, get_treatment: Callable[[Element], ElementHandling]
) -> Iterator[None]:
    """Restore the annotations that the `with` body removes from `target`.

    An annotation wraps its old text if that occurs exactly once. Otherwise a comment wraps the
    whole target, and any other annotation is dropped along with its references in `unit`.
    """
    markers = [
        deepcopy(marker)
        for marker in target.iterdescendants(*_MARKERS)
        if get_treatment(marker) is not ElementHandling.OMITTED and not _is_structural(marker)
    ]
    old_ids = _list_ids(target)
    yield
    present_keys = set(map(get_annotation_key, target.iterdescendants(*_MARKERS)))
    for marker in markers:
        if get_annotation_key(marker) not in present_keys:
            present_keys.add(get_annotation_key(marker))
            _restore_marker(target, marker)
    if removed_ids := old_ids - _list_ids(target):
        _remove_references(unit, removed_ids)


def get_annotation_key(marker: Element) -> tuple[str, ...]:
    return get_local_name(marker), *sorted(marker.attrib.values())


def wrap_content(parent: Element, tag: str, attributes: Mapping[str, str]) -> None:
    """Wrap the text and children of `parent` in a new `tag` element with `attributes`."""
    content = list(parent)
    wrapper = etree.SubElement(parent, tag, attributes)
    wrapper.text, parent.text = parent.text, None
    wrapper.extend(content)


def _is_structural(marker: Element) -> bool:
    """Return whether `marker` is a segment boundary or a tracked change."""
    kind = marker.get("mtype", "")
    return kind in ("seg", "x-mq-tc") or (kind.startswith("x-sdl-") and "comment" not in kind)


def _restore_marker(target: Element, marker: Element) -> None:
    if get_local_name(marker) != "mrk":  # the paired marker may be in another segment
        marker.tail = None
        if get_local_name(marker) == "sm":
            marker.tail, target.text = target.text, None
        target.insert(0 if get_local_name(marker) == "sm" else len(target), marker)
        return
    kind = marker.get("mtype") or marker.get("type") or ""
    if not _wrap_text(target, marker) and ("comment" in kind or marker.get("comment")):
        wrap_content(target, str(marker.tag), dict(marker.attrib))


def _wrap_text(target: Element, marker: Element) -> bool:
    """Wrap the text of `marker` in a copy of `marker` if it occurs exactly once in `target`.

    Return whether `target` was modified.
    """
    text = "".join(marker.itertext())
    if not text.strip() or "".join(target.itertext()).count(text) != 1:
        return False
    for element in target.iter():
        holds_text = element is target or get_local_name(element) in ("g", "pc", "mrk")
        wrapper = target.makeelement(marker.tag, marker.attrib)
        if holds_text and text in (element.text or ""):
            element.text, wrapper.text, wrapper.tail = (element.text or "").partition(text)
            element.insert(0, wrapper)
            return True
        if element is not target and text in (element.tail or ""):
            before, _, after = (element.tail or "").partition(text)
            element.tail = None
            element.addnext(wrapper)
            element.tail, wrapper.text, wrapper.tail = before, text, after
            return True
    return False


def _list_ids(target: Element) -> set[str]:
    return set(filter(None, (element.get("id") for element in target.iterdescendants("{*}*"))))


def _remove_references(unit: Element, removed_ids: set[str]) -> None:
    """Remove the `ref` attributes in `unit` that refer to `removed_ids`.

    A `match` element requires a `ref`, so it is redirected to the first segment instead.
    """
    segment = next(unit.iterchildren("{*}segment"), None)
    for element in unit.iterfind(".//*[@ref]"):
        selector = element.attrib["ref"].lstrip("#").rpartition("/")[2]
        if not selector.startswith("t=") or selector[2:] not in removed_ids:
            continue
        if get_local_name(element) == "match" and segment is not None:
            segment.set("id", segment.get("id") or f"segment-{selector[2:]}")
            element.set("ref", f"#{segment.get('id')}")
        else:
            del element.attrib["ref"]
