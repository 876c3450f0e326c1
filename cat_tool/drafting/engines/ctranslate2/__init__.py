"""Neural MT on the CPU. CTranslate2 loads slowly, so it is imported only to create an engine."""

from typing import TYPE_CHECKING

from cat_tool.core.messages import tr
from cat_tool.drafting.engine_api import EngineFactory, EngineServices, EngineSettings, MTEngine

if TYPE_CHECKING:
    from cat_tool.drafting.engines.ctranslate2.models import NeuralModel


def _find_model(settings: EngineSettings) -> NeuralModel:
    from cat_tool.drafting.engines.ctranslate2.models import find_model

    return find_model(settings.model_path, *settings.language_pair)


def _create_engine(settings: EngineSettings, _services: EngineServices) -> MTEngine:
    model = _find_model(settings)
    from cat_tool.drafting.engines.ctranslate2.translator import NeuralEngine

    return NeuralEngine(model)


FACTORY = EngineFactory(
    engine_id="neural",
    display_name=tr("A neural model"),
    description=tr(
        "The most fluent drafts. OPUS-MT has free models for most languages, which "
        "you download once."
    ),
    create_engine=_create_engine,
    check_availability=lambda settings: _find_model(settings).name,
    timeout_seconds=300,
    accepts_model=True,
)
