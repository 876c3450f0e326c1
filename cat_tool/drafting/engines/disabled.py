"""The null engine, for contracts that prohibit machine translation."""

from typing import Never

from cat_tool.core.errors import EngineUnavailableError
from cat_tool.core.messages import tr
from cat_tool.drafting.engine_api import EngineFactory


def _raise_disabled_error(*_: object) -> Never:
    raise EngineUnavailableError(tr("Machine translation is turned off"))


FACTORY = EngineFactory(
    engine_id="none",
    display_name=tr("No machine translation"),
    description=tr(
        "Only matches from the memories become drafts and completions. "
        "Whoever receives a package of this project cannot turn it on."
    ),
    create_engine=_raise_disabled_error,
    is_pretrained=False,
)
