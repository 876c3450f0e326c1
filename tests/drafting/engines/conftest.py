import io
import json

import numpy as np
import pytest

from testing.model_hub import MockModelHub

MODEL_DIMENSION = 16


def generate_random_weights(vocabulary_size):
    shapes = {
        "model.shared.weight": (vocabulary_size, MODEL_DIMENSION),
        "final_logits_bias": (1, vocabulary_size),
    }
    for side, attentions in ("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"]):
        linear = [
            "fc1",
            "fc2",
            *(
                f"{attention}.{projection}_proj"
                for attention in attentions
                for projection in ("q", "k", "v", "out")
            ),
        ]
        for name in [
            *linear,
            "final_layer_norm",
            *(f"{attention}_layer_norm" for attention in attentions),
        ]:
            shapes[f"model.{side}.layers.0.{name}.weight"] = (MODEL_DIMENSION,) * (
                1 + (name in linear)
            )
            shapes[f"model.{side}.layers.0.{name}.bias"] = (MODEL_DIMENSION,)
    random_generator = np.random.default_rng(1)
    return {
        name: random_generator.normal(size=shape).astype("f4") for name, shape in shapes.items()
    }


@pytest.fixture
def model_directory(tmp_path):
    """Return the directory of a tiny OPUS-MT model with random weights."""
    import sentencepiece
    from safetensors.numpy import save_file

    directory, tokenizer_model = tmp_path / "tiny", io.BytesIO()
    directory.mkdir()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["Open the cover.", "Abra la tapa."]),
        model_writer=tokenizer_model,
        model_type="char",
        minloglevel=2,
    )
    tokenizer = sentencepiece.SentencePieceProcessor(model_proto=tokenizer_model.getvalue())
    vocabulary = [*tokenizer.id_to_piece(list(range(len(tokenizer)))), "<pad>"]
    config = {
        "model_type": "marian",
        "encoder_layers": 1,
        "decoder_layers": 1,
        "d_model": MODEL_DIMENSION,
    }
    config |= {"encoder_attention_heads": 2, "activation_function": "swish"}
    config |= {"scale_embedding": True, "max_position_embeddings": 512}
    for name, content in {
        "config.json": config | {"pad_token_id": len(vocabulary) - 1},
        "vocab.json": {word: index for index, word in enumerate(vocabulary)},
        "tokenizer_config.json": {"source_lang": "eng", "target_lang": "spa"},
    }.items():
        (directory / name).write_text(json.dumps(content))
    for name in "source.spm", "target.spm":
        (directory / name).write_bytes(tokenizer_model.getvalue())
    save_file(generate_random_weights(len(vocabulary)), directory / "model.safetensors")
    return directory


@pytest.fixture
def model_hub(monkeypatch, tmp_path):
    """Return a mock hub on loopback, which this process and its subprocesses use."""
    with MockModelHub() as hub:
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", hub.url)
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "huggingface"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield hub
