"""Converts Hugging Face Marian (OPUS-MT) and T5 models to the CTranslate2 format.

CTranslate2's own converter requires PyTorch and Transformers, which need gigabytes of disk space.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from sentencepiece import SentencePieceProcessor

from cat_tool.drafting.engines.ctranslate2.checkpoints import Weights, read_weights

_Config = dict[str, Any]
_Spec = Any  # a node of CTranslate2's tree of weights

_ACTIVATIONS = {"swish": Activation.SWISH, "gelu": Activation.GELU, "relu": Activation.RELU}


def convert_model(directory: Path, config: _Config, output_directory: Path) -> None:
    builders = {"marian": _build_marian_spec, "t5": _build_t5_spec}
    if config["model_type"] not in builders:
        raise ValueError(f"model_type: expected marian (OPUS-MT) or t5, got {config['model_type']}")
    # The large OPUS-MT models are stored as float16, too coarse for the quantization scales.
    weights = {
        name: array.astype(np.float32, copy=False)
        for name, array in read_weights(directory).items()
    }
    spec = builders[config["model_type"]](directory, config, weights)
    spec.config.add_source_eos = True
    spec.validate()
    spec.optimize(quantization="int8")
    output_directory.mkdir()
    spec.save(str(output_directory))


def _build_marian_spec(directory: Path, config: _Config, weights: Weights) -> _Spec:
    spec = TransformerSpec.from_config(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        pre_norm=False,
        activation=_ACTIVATIONS[config["activation_function"]],
    )
    source_vocabulary = target_vocabulary = _read_marian_vocabulary(directory / "vocab.json")
    if (directory / "target_vocab.json").is_file():
        target_vocabulary = _read_marian_vocabulary(directory / "target_vocab.json")
    # A checkpoint stores tied weights under any one of their names.
    tied_names = (f"model.{name}.weight" for name in ("shared", "encoder.embed_tokens"))
    source_embeddings = np.asarray(
        next((weights[name] for name in tied_names if name in weights), None)
    )
    target_embeddings = weights.get("model.decoder.embed_tokens.weight", source_embeddings)
    target_size = len(target_vocabulary)
    spec.encoder.embeddings[0].weight = source_embeddings[: len(source_vocabulary)]
    spec.decoder.embeddings.weight = target_embeddings[:target_size]
    spec.decoder.projection.weight = weights.get("lm_head.weight", target_embeddings)[:target_size]
    spec.decoder.projection.bias = weights["final_logits_bias"][0, :target_size]
    spec.decoder.start_from_zero_embedding = True
    spec.config.decoder_start_token = "</s>"
    for side in ("encoder", "decoder"):
        stack = getattr(spec, side)
        stack.scale_embeddings = config["d_model"] ** 0.5 if config["scale_embedding"] else 1.0
        stack.position_encodings.encodings = _compute_position_encodings(config)
        for index, layer in enumerate(stack.layer):
            _load_marian_layer(layer, weights, f"model.{side}.layers.{index}")
    spec.register_source_vocabulary(source_vocabulary)
    spec.register_target_vocabulary(target_vocabulary)
    return spec


def _read_marian_vocabulary(path: Path) -> list[str]:
    token_ids = json.loads(path.read_bytes())
    tokens = sorted(token_ids, key=token_ids.get)
    # Drop the padding token: it is only the zero vector that Marian's decoder starts from.
    return tokens[:-1] if tokens[-1] == "<pad>" else tokens


def _load_marian_layer(layer: _Spec, weights: Weights, key_prefix: str) -> None:
    attention_blocks = [(layer.self_attention, "self_attn")]
    if hasattr(layer, "attention"):
        attention_blocks.append((layer.attention, "encoder_attn"))
    for attention, name in attention_blocks:
        projections = [f"{key_prefix}.{name}.{kind}_proj" for kind in ("q", "k", "v", "out")]
        _load_attention(attention, weights, projections)
        _load_layer_norm(attention.layer_norm, weights, f"{key_prefix}.{name}_layer_norm")
    _load_linear(layer.ffn.linear_0, weights, f"{key_prefix}.fc1")
    _load_linear(layer.ffn.linear_1, weights, f"{key_prefix}.fc2")
    _load_layer_norm(layer.ffn.layer_norm, weights, f"{key_prefix}.final_layer_norm")


def _compute_position_encodings(config: _Config) -> Any:
    width = config["d_model"]
    frequencies = 10000.0 ** -(np.arange(0, width, 2) / width)
    angles = np.outer(np.arange(config["max_position_embeddings"]), frequencies)
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def _build_t5_spec(directory: Path, config: _Config, weights: Weights) -> _Spec:
    if config.get("feed_forward_proj", "relu") != "relu":
        raise ValueError(
            f"feed_forward_proj: expected relu (original T5), got {config['feed_forward_proj']}"
        )
    spec = TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers", config["num_layers"])),
        config["num_heads"],
        relative_attention_bias=True,
        rms_norm=True,
    )
    embeddings = weights["shared.weight"]
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = embeddings
    spec.decoder.projection.weight = embeddings
    spec.decoder.scale_outputs = config["d_model"] ** -0.5
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    for side in ("encoder", "decoder"):
        stack = getattr(spec, side)
        stack.scale_embeddings = False
        _load_layer_norm(stack.layer_norm, weights, f"{side}.final_layer_norm")
        bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for index, layer in enumerate(stack.layer):
            _load_t5_layer(layer, weights, f"{side}.block.{index}.layer")
            layer.self_attention.relative_attention_bias = bias
            layer.self_attention.relative_attention_max_distance = np.int32(
                config.get("relative_attention_max_distance", 128)
            )
    tokenizer = SentencePieceProcessor(model_proto=(directory / "spiece.model").read_bytes())
    vocabulary = tokenizer.id_to_piece(list(range(len(tokenizer))))
    vocabulary += [f"<extra_id_{index}>" for index in range(len(embeddings) - len(vocabulary))]
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    return spec


def _load_t5_layer(layer: _Spec, weights: Weights, key_prefix: str) -> None:
    attention_blocks = [(layer.self_attention, "SelfAttention")]
    if hasattr(layer, "attention"):
        attention_blocks.append((layer.attention, "EncDecAttention"))
    for index, (attention, name) in enumerate(attention_blocks):
        _load_attention(
            attention, weights, [f"{key_prefix}.{index}.{name}.{kind}" for kind in "qkvo"]
        )
        _load_layer_norm(attention.layer_norm, weights, f"{key_prefix}.{index}.layer_norm")
        attention.queries_scale = 1.0
    _load_linear(
        layer.ffn.linear_0, weights, f"{key_prefix}.{len(attention_blocks)}.DenseReluDense.wi"
    )
    _load_linear(
        layer.ffn.linear_1, weights, f"{key_prefix}.{len(attention_blocks)}.DenseReluDense.wo"
    )
    _load_layer_norm(
        layer.ffn.layer_norm, weights, f"{key_prefix}.{len(attention_blocks)}.layer_norm"
    )


def _load_attention(attention: _Spec, weights: Weights, projections: list[str]) -> None:
    """Load the `weights` named by `projections` into `attention`, fusing the projections that
    have the same input.
    """
    query, key, value, output = projections
    is_self_attention = len(attention.linear) == 2
    groups = [[query, key, value]] if is_self_attention else [[query], [key, value]]
    for linear, names in zip(attention.linear, [*groups, [output]], strict=True):
        _load_linear(linear, weights, *names)


def _load_linear(linear: _Spec, weights: Weights, *names: str) -> None:
    linear.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    if f"{names[0]}.bias" in weights:
        linear.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def _load_layer_norm(norm: _Spec, weights: Weights, name: str) -> None:
    norm.gamma = weights[f"{name}.weight"]
    if f"{name}.bias" in weights:
        norm.beta = weights[f"{name}.bias"]
