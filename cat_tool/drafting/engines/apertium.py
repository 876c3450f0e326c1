"""Rule-based MT through a persistent Apertium subprocess."""

import os
import queue
import re
import shutil
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import IO, cast

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import EngineUnavailableError
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.messages import tr
from cat_tool.drafting.engine_api import (
    Capability,
    EngineFactory,
    TranslationRequest,
    TranslationResult,
)

_MODE_COMMAND = "apertium-wblank-mode"
_TIMEOUT_SECONDS = 10.0
_RESERVED = re.compile(r"[\\\[\]^$/<>@{}*#~]")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
# Paths, options, addresses and placeholders, whose parts Apertium would translate one by one.
_NON_TRANSLATABLE = re.compile(
    r"(?<![\w-])--?[a-z][\w-]*|[\w.~/%{-]*(?:[/_@%{]|\w\.)\w(?:[\w./@%=-]*\w)?\}?"
)
_MASK = re.compile(r"zqx(\d+)x", re.IGNORECASE)
_SENTENCE_TERMINATOR = ".[]"  # Apertium's own text filter appends this to each sentence


def find_mode_file(source_lang: str, target_lang: str) -> Path:
    """Return the file that defines the pipeline from `source_lang` to `target_lang`, such as
    `eng-spa.mode`.
    """
    from langcodes import Language  # slow to import, and listing the engines does not need it

    source, target = Language.get(source_lang), Language.get(target_lang)
    pair_name = f"{source.to_alpha3()}-{target.to_alpha3()}"
    command_path = shutil.which(_MODE_COMMAND)
    if command_path is None:
        template = tr(
            "Apertium is not installed: install it with the language pair {} (see apertium.org), "
            "or choose another draft source"
        )
        raise EngineUnavailableError(template.format(pair_name))
    data_directory = (
        os.environ.get("APERTIUM_DATADIR")
        or Path(command_path).resolve().parents[1] / "share/apertium"
    )
    for name in (
        f"{pair_name}_{target.territory}",
        pair_name,
        f"{source.language}-{target.language}",
    ):
        if (mode_path := Path(data_directory, "modes", f"{name}.mode")).is_file():
            return mode_path
    template = tr(
        "Apertium language pair {} is not installed: install it, or choose another draft source"
    )
    raise EngineUnavailableError(template.format(pair_name))


class ApertiumEngine:
    capabilities = Capability.NONE

    def __init__(self, source_lang: str, target_lang: str) -> None:
        self._mode_path = find_mode_file(source_lang, target_lang)
        # The `apertium` script buffers its output, so its pipeline is run directly. With -z every
        # stage flushes at a null byte; -n omits the unknown-word markers.
        pipeline = subprocess.run(
            [_MODE_COMMAND, "-z", self._mode_path], capture_output=True
        ).stdout
        self._process = subprocess.Popen(
            ["bash", "-c", os.fsdecode(pipeline), "apertium", "-n"],
            env=os.environ | {"LC_ALL": "C.UTF-8"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self._input = cast(IO[bytes], self._process.stdin)
        self._responses: queue.Queue[bytes | None] = queue.Queue()
        self._lock = threading.Lock()
        threading.Thread(target=self._read_responses, daemon=True).start()

    def translate_segment(
        self, request: TranslationRequest, cancellation: CancellationToken
    ) -> TranslationResult:
        cancellation.raise_if_cancelled()  # an interrupted exchange would desynchronize the pipes
        return TranslationResult(text=self.translate_text(request.source))

    def translate_text(self, source: str) -> str:
        masked_tokens: list[str] = []

        def mask_token(match: re.Match[str]) -> str:
            masked_tokens.append(match[0])
            return f"zqx{len(masked_tokens) - 1}x"

        masked_source = _NON_TRANSLATABLE.sub(
            mask_token, " ".join(source.replace("\0", " ").split())
        )
        response = self._send_request(
            _RESERVED.sub(r"\\\g<0>", masked_source) + _SENTENCE_TERMINATOR
        )
        draft = _ESCAPED.sub(r"\1", response.replace(_SENTENCE_TERMINATOR, "").replace("[]", ""))
        tokens_by_index = {str(index): token for index, token in enumerate(masked_tokens)}
        return " ".join(
            _MASK.sub(lambda match: tokens_by_index.get(match[1], match[0]), draft).split()
        )

    def translate_words(self, words: Sequence[str]) -> Sequence[str]:
        response = self._send_request(
            "".join(_RESERVED.sub("", word) + _SENTENCE_TERMINATOR for word in words)
        )
        return [translation.rstrip(".") for translation in response.split("[]")[: len(words)]]

    def release_resources(self) -> None:
        # Every pipeline stage exits at end of input.
        self._input.close()
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _send_request(self, text: str) -> str:
        with self._lock, log_and_suppress(OSError, ValueError, queue.Empty):
            self._input.write(text.encode() + b"\0")
            if (response := self._responses.get(timeout=_TIMEOUT_SECONDS)) is not None:
                return response.decode(errors="replace")
        template = tr("Apertium stopped responding: check that `apertium {}` works in a terminal")
        raise EngineUnavailableError(template.format(self._mode_path.stem))

    def _read_responses(self) -> None:
        buffer = b""
        with cast(IO[bytes], self._process.stdout) as output:
            while chunk := output.read(65536):
                *responses, buffer = (buffer + chunk).split(b"\0")
                for response in filter(None, responses):
                    self._responses.put(response)
        self._responses.put(None)


FACTORY = EngineFactory(
    engine_id="apertium",
    display_name=tr("Apertium"),
    description=tr(
        "A free program that translates by rules of grammar, best between related "
        "languages. It is installed separately."
    ),
    create_engine=lambda settings, _: ApertiumEngine(*settings.language_pair),
    check_availability=lambda settings: f"Apertium {find_mode_file(*settings.language_pair).stem}",
    base_draft_weight=1.0,
)
