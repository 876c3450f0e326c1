"""A large language model behind an OpenAI-compatible server, such as llama.cpp or Ollama."""

from typing import TYPE_CHECKING

from cat_tool.core.messages import tr
from cat_tool.drafting.engine_api import EngineFactory, EngineSettings
from cat_tool.drafting.engines.llm.options import LLMOptions

if TYPE_CHECKING:
    from cat_tool.drafting.engines.llm.engine import LLMEngine


def _create_engine(settings: EngineSettings) -> LLMEngine:
    from cat_tool.drafting.engines.llm.engine import LLMEngine  # imports http.client and ssl

    return LLMEngine(settings.options)


FACTORY = EngineFactory(
    engine_id="llm",
    display_name=tr("A language model (LLM)"),
    description=tr(
        "A model that you run in Ollama or llama.cpp. It is given your matches, your terms "
        "and the client's instructions."
    ),
    create_engine=lambda settings, _: _create_engine(settings),
    check_availability=lambda settings: _create_engine(settings).model_name,
    options_type=LLMOptions,
    timeout_seconds=300,  # the first request may load the model from disk
)
