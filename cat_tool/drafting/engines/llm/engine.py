"""Translates a segment through a chat request, and caches the response for prefix completion."""

import dataclasses
from collections import OrderedDict
from http import HTTPStatus
from pathlib import PureWindowsPath

from msgspec.structs import replace

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import EngineUnavailableError
from cat_tool.core.meaning import find_meaning_defects
from cat_tool.core.messages import tr
from cat_tool.drafting.engine_api import (
    EMPTY_CONTEXT,
    Capability,
    TranslationRequest,
    TranslationResult,
)
from cat_tool.drafting.engines.llm.answers import extract_translation, is_plausible_translation
from cat_tool.drafting.engines.llm.chat_client import ChatClient, HTTPStatusError
from cat_tool.drafting.engines.llm.options import LLMOptions, validate_server_address
from cat_tool.drafting.engines.llm.prompt import RESPONSE_FORMAT, build_messages

_MAX_CACHED_SOURCES = 2000
_MAX_LISTED_MODELS = 5
_TOKEN_MARGIN = 64
_RETRY_SECONDS = 0.5
_REJECTED_STATUSES = HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_CONTENT
_BUSY_STATUSES = HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.TOO_MANY_REQUESTS
# Omitted for a server that rejects them. The last two disable reasoning in llama.cpp and Ollama.
_OPTIONAL_PARAMETERS = {
    "response_format": RESPONSE_FORMAT,
    "chat_template_kwargs": {"enable_thinking": False},
    "reasoning_effort": "none",
}


class LLMEngine:
    capabilities = Capability.TERMS | Capability.MATCHES | Capability.CONTEXT

    def __init__(self, options: LLMOptions) -> None:
        self._client = ChatClient(validate_server_address(options))
        self._model_id = self._select_model(options.model_name)
        validate_server_address(replace(options, model_name=self._model_id))
        # llama.cpp's model id is a file path; `PureWindowsPath` splits at either separator.
        self.model_name = PureWindowsPath(self._model_id).name
        self._instructions = options.instructions
        self._optional_parameters = _OPTIONAL_PARAMETERS
        self._has_answered = False
        self._cache: OrderedDict[str, tuple[list[dict[str, str]], str]] = OrderedDict()

    def translate_segment(
        self, request: TranslationRequest, cancellation: CancellationToken
    ) -> TranslationResult:
        cancellation.raise_if_cancelled()
        cached_messages, text = self._cache.get(request.source, ([], ""))
        # A completion is requested at each keystroke, and cannot wait for generation.
        if not request.is_completion and request.source.strip():
            messages = build_messages(request, self._instructions)
            if messages != cached_messages:
                text = self._generate_translation(request, cancellation)
                self._cache[request.source] = messages, text
            self._cache.move_to_end(request.source)
            if len(self._cache) > _MAX_CACHED_SOURCES:
                self._cache.popitem(last=False)
        return TranslationResult(text=text, model_version=self.model_name)

    def release_resources(self) -> None:
        """Do nothing: each request closes its connection."""

    def _generate_translation(
        self, request: TranslationRequest, cancellation: CancellationToken
    ) -> str:
        """Return the translation of `request` with the fewest meaning defects, or "" if no
        response is plausible.
        """
        attempts = [request]
        if request.matches or request.context != EMPTY_CONTEXT:
            # A model may copy a match, with its negation or number, instead of translating.
            attempts.append(dataclasses.replace(request, matches=(), context=EMPTY_CONTEXT))
        max_tokens = len(request.source.encode()) * 2 + _TOKEN_MARGIN
        defect_counts: dict[str, int] = {}
        for attempt in attempts:
            messages = build_messages(attempt, self._instructions)
            answer = self._request_answer(messages, max_tokens, cancellation)
            text = extract_translation(answer, request.source)
            if is_plausible_translation(text, request):
                defects = find_meaning_defects(request.source, text, *request.language_pair)
                if not defects:
                    return text
                defect_counts[text] = len(defects)
        return min(defect_counts, key=defect_counts.__getitem__, default="")

    def _select_model(self, requested_name: str) -> str:
        try:
            model_ids = self._client.list_models()
        except HTTPStatusError as error:
            if requested_name and error.status == HTTPStatus.NOT_FOUND:
                return requested_name
            if error.status not in _BUSY_STATUSES:
                raise
            return requested_name  # llama.cpp is loading its only model
        if requested_name and {requested_name, f"{requested_name}:latest"} & {*model_ids}:
            return requested_name
        if len(model_ids) == 1:
            return requested_name or model_ids[0]  # llama.cpp accepts any name
        origin = self._client.address.origin
        if not model_ids:
            raise EngineUnavailableError(tr("The LLM server at {} has no model").format(origin))
        template = tr("Choose one of the models at {} (--llm-model): {}")
        names = ", ".join(model_ids[:_MAX_LISTED_MODELS])
        raise EngineUnavailableError(template.format(origin, names))

    def _request_answer(
        self, messages: list[dict[str, str]], max_tokens: int, cancellation: CancellationToken
    ) -> str:
        body = {
            "model": self._model_id,
            "messages": messages,
            "temperature": 0,
            "max_tokens": max_tokens,
        }
        parameters = self._optional_parameters
        while True:
            try:
                answer = self._client.complete_chat(body | parameters, cancellation)
            except HTTPStatusError as error:
                if error.status in _BUSY_STATUSES:
                    cancellation.wait_for_cancellation(_RETRY_SECONDS)
                elif error.status in _REJECTED_STATUSES and parameters:
                    parameters = {}
                elif error.status in _REJECTED_STATUSES and self._has_answered:
                    return ""  # specific to this segment, such as a context overflow
                else:
                    raise
            else:
                self._optional_parameters, self._has_answered = parameters, True
                return answer
