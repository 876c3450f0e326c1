"""Engines that the tests install as third-party plug-ins."""

import json
import sys
from pathlib import Path

import msgspec

from cat_tool.core.errors import UserError
from cat_tool.drafting.engine_api import Capability, EngineFactory, TranslationResult

WORDS = {"The": "El", "the": "el", "dog": "perro", "eats": "come", "sleeps": "duerme"}


class Options(msgspec.Struct):
    capabilities: int = 0
    failure: str = ""


class ScriptedEngine:
    """Appends each call to `calls.jsonl` beside the memory, and fails on the word "boom"."""

    def __init__(self, settings, services):
        print("loading", flush=True)
        self.capabilities = Capability(settings.options.capabilities)
        self._failure = settings.options.failure
        self._log_path = Path(services.memory_directory).parent / "calls.jsonl"

    def translate_segment(self, request, cancellation):
        self._log_call(request=msgspec.to_builtins(request))
        if "boom" in request.source:
            return self._simulate_failure(cancellation)
        text = request.source
        for word, translation in WORDS.items():
            text = text.replace(word, translation)
        return TranslationResult(text=text)

    def learn_units(self, units):
        self._log_call(learned=[unit.target for unit in units])

    def forget_units(self, unit_ids):
        self._log_call(forgotten=unit_ids)

    def release_resources(self):
        pass

    def _simulate_failure(self, cancellation):
        match self._failure:
            case "exception":
                raise ValueError("bad tensor")
            case "user_error":
                raise UserError("Start the server")
            case "exit":
                sys.exit(3)
            case "type":
                return "text"
            case "wait":
                self._log_call(cancelled=cancellation.wait_for_cancellation(60))
                cancellation.raise_if_cancelled()
        return TranslationResult(text="")

    def _log_call(self, **fields):
        with self._log_path.open("a", encoding="utf-8") as stream:
            print(json.dumps(fields), file=stream)


def create_factory(engine_id, **fields):
    return EngineFactory(
        engine_id=engine_id,
        display_name=engine_id.title(),
        create_engine=ScriptedEngine,
        options_type=Options,
        **fields,
    )


SCRIPTED = create_factory("scripted")
SHORT_TIMEOUT = create_factory("timeout", timeout_seconds=1)
