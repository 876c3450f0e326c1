"""The installed MT engines, discovered through entry points."""

import logging
from functools import cache
from typing import TYPE_CHECKING, Never

from cat_tool.core.errors import EngineUnavailableError, UserError, format_error
from cat_tool.core.messages import tr
from cat_tool.drafting.engine_api import EngineFactory
from cat_tool.drafting.engines import disabled, phrase_based
from cat_tool.tm.scores import CONTEXT_SCORE, EXACT_SCORE, get_match_origin
from translations_db.records.enums import Origin

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "cat_tool.engines"
DEFAULT_ENGINE_ID = phrase_based.FACTORY.engine_id
NO_ENGINE_ID = disabled.FACTORY.engine_id

_NON_ENGINE_ORIGINS = {
    NO_ENGINE_ID,
    *Origin,
    *map(get_match_origin, (CONTEXT_SCORE, EXACT_SCORE, 0)),
}
_logger = logging.getLogger(__name__)


def is_engine_origin(origin: str | None) -> bool:
    """Return whether `origin` is an engine id, including that of an uninstalled plug-in."""
    return bool(origin) and origin not in _NON_ENGINE_ORIGINS


def is_base_engine_origin(origin: str | None) -> bool:
    """Return whether `origin` is the id of a base engine: any engine except the default.

    The default engine only adapts the drafts of a base engine.
    """
    return is_engine_origin(origin) and origin != DEFAULT_ENGINE_ID


def list_engine_ids() -> list[str]:
    """Return the engine ids in the order default, other built-in, plug-in, `NO_ENGINE_ID`.

    No engine module is imported.
    """
    return list(dict.fromkeys([DEFAULT_ENGINE_ID, *discover_entry_points(), NO_ENGINE_ID]))


def list_factories() -> list[EngineFactory]:
    return [get_factory(engine_id) for engine_id in list_engine_ids()]


def get_factory(engine_id: str) -> EngineFactory:
    """Return the factory for `engine_id`, or a stub whose methods raise if it cannot be loaded."""
    if engine_id == DEFAULT_ENGINE_ID:  # skips the slow scan of installed distributions
        return phrase_based.FACTORY
    if engine_id == NO_ENGINE_ID:
        return disabled.FACTORY
    entry_point = discover_entry_points().get(engine_id)
    if entry_point is None:
        message = tr("The engine {} is not installed: install it, or choose another draft source")
        return _create_unavailable_factory(engine_id, message.format(engine_id))
    try:
        factory = entry_point.load()
        if not isinstance(factory, EngineFactory) or factory.engine_id != engine_id:
            raise TypeError(f"expected an EngineFactory with engine_id {engine_id!r}")
    except (Exception, SystemExit) as error:
        _logger.warning("An engine plug-in cannot be loaded", exc_info=True)
        message = tr("The engine {} cannot be loaded ({}: {}): reinstall it")
        return _create_unavailable_factory(
            engine_id, message.format(engine_id, type(error).__name__, str(error))
        )
    return factory


def format_engine_error(factory: EngineFactory, error: BaseException) -> str:
    if isinstance(error, UserError):
        return format_error(error)
    detail = " ".join(str(error).split())
    return tr("{}: failed ({}: {})").format(factory.display_name, type(error).__name__, detail)


@cache
def discover_entry_points() -> dict[str, EntryPoint]:
    """Return entry points by name. Plug-ins cannot shadow built-in ids or origins like `exact`."""
    from importlib.metadata import entry_points

    by_name: dict[str, EntryPoint] = {}
    for entry_point in sorted(
        entry_points(group=ENTRY_POINT_GROUP),
        key=lambda entry_point: (not entry_point.value.startswith("cat_tool."), entry_point.name),
    ):
        if is_engine_origin(entry_point.name):
            by_name.setdefault(entry_point.name, entry_point)
    return by_name


def _create_unavailable_factory(engine_id: str, message: str) -> EngineFactory:
    def raise_error(*_: object) -> Never:
        raise EngineUnavailableError(message)

    return EngineFactory(
        engine_id=engine_id,
        display_name=engine_id,
        create_engine=raise_error,
        check_availability=raise_error,
        is_pretrained=False,
    )
