"""Converts between text and a model's tokens, as the model's own scripts do."""

import regex
from sentencepiece import SentencePieceProcessor

from cat_tool.drafting.engines.ctranslate2.models import NeuralModel

WORD_BOUNDARY = "▁"

# OPUS-MT's training data has only the ASCII forms of these characters.
_ASCII_FORMS = str.maketrans(
    dict(zip("，、：∶；？！（）【】〈〉％～━’", ",,::;?!()[]<>%~-'", strict=True))
    | dict(zip("０１２３４５６７８９", "0123456789", strict=True))
    | dict.fromkeys("“”《》「」", '"')
    | dict.fromkeys("。．", ". ")
    | {"…": "..."}
)
_FULL_WIDTH_DECIMAL_POINT = regex.compile(r"(?<=\d)．(?=\d)")
_SPACES_AND_CONTROLS = regex.compile(r"[\p{Cc}\p{Cf} ]+")


def normalize_punctuation(text: str) -> str:
    # A soft hyphen is deleted, because a space in its position would split the word.
    text = _FULL_WIDTH_DECIMAL_POINT.sub(".", text.replace("\N{SOFT HYPHEN}", ""))
    return _SPACES_AND_CONTROLS.sub(" ", text.translate(_ASCII_FORMS)).strip()


class ModelTokenizer:
    """The tokenizer of a neural model. The constructor raises `OSError` or `RuntimeError` if a
    SentencePiece file is corrupt.
    """

    def __init__(self, model: NeuralModel) -> None:
        self._model = model
        self._source_processor, self._target_processor = (
            SentencePieceProcessor(model_proto=(model.directory / name).read_bytes())
            for name in ("source.spm", "target.spm")
        )

    def encode_source(self, text: str) -> list[str]:
        """Return the tokens of `text`, without the model's `prefix_tokens` and `suffix_tokens`."""
        if self._model.normalizes_punctuation:
            text = normalize_punctuation(text)
        return list(self._source_processor.encode(text, out_type=str))

    def encode_target(self, text: str) -> list[str]:
        """Return the decoder prefix that forces `text`, which may be empty.

        It starts with the model's `target_prefix_tokens`, so every decoding call needs it.
        """
        tokens = self._target_processor.encode(text, out_type=str)
        return [*self._model.target_prefix_tokens, *tokens]

    def decode_target(self, tokens: list[str]) -> str:
        """Return the text of `tokens`, a hypothesis or its suffix, including any leading space."""
        label = list(self._model.target_prefix_tokens)
        tokens = tokens[len(label) :] if tokens[: len(label)] == label else tokens
        if not tokens:
            return ""
        # The decoder copies a token of a joint vocabulary that only the source tokenizer has.
        text = str(self._target_processor.decode_pieces(tokens)).replace(WORD_BOUNDARY, " ")
        return f" {text.lstrip(' ')}" if tokens[0].startswith(WORD_BOUNDARY) else text
