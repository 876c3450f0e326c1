"""The layouts in which models are published, on tiny models with random weights."""

import io
import json
import shutil

import numpy as np
import pytest
import sentencepiece
from safetensors.numpy import load_file, save_file

from cat_tool.core.errors import UserError
from cat_tool.drafting.engines.ctranslate2.model_tokenizer import (
    ModelTokenizer,
    normalize_punctuation,
)
from cat_tool.drafting.engines.ctranslate2.models import NeuralModel, find_model, read_vocabulary
from cat_tool.services.training.model_installation import add_model

MARIAN_CONFIG = """
type: transformer
enc-depth: 1
dec-depth: 1
transformer-heads: 2
transformer-ffn-activation: swish
transformer-preprocess: ""
transformer-postprocess: dan
transformer-postprocess-emb: d
transformer-decoder-autoreg: self-attention
transformer-no-projection: false
transformer-guided-alignment-layer: last
"""


def train_tokenizer(text, **options):
    stream = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([text]),
        model_writer=stream,
        minloglevel=2,
        hard_vocab_limit=False,
        **options,
    )
    return stream.getvalue()


def list_pieces(path):
    tokenizer = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
    return tokenizer.id_to_piece(list(range(len(tokenizer))))


def write_vocabulary(path, tokens):
    path.write_text(json.dumps({token: index for index, token in enumerate(tokens)}))


def replace_tokens(directory, new_tokens):
    """Write `new_tokens` over the last tokens before the padding token in the vocabulary in
    `directory`.
    """
    tokens = list(json.loads((directory / "vocab.json").read_bytes()))
    tokens[-1 - len(new_tokens) : -1] = new_tokens
    write_vocabulary(directory / "vocab.json", tokens)


def install_model(path, source_lang="en", target_lang="es"):
    return find_model(str(add_model(path, source_lang, target_lang)), source_lang, target_lang)


@pytest.fixture
def marian_directory(tmp_path):
    """Return an original OPUS-MT release for en-es, with plain vocabulary lists."""
    directory = tmp_path / "opus-2022-07-28"
    directory.mkdir()
    texts = {"src": "Open the cover: 'open the cover'. " * 5, "trg": 'Abra la "tapa". ' * 5}
    shapes = {}
    for (side, text), name, stack in zip(
        texts.items(), ("source", "target"), ("encoder", "decoder"), strict=True
    ):
        (directory / f"{name}.spm").write_bytes(
            train_tokenizer(text, model_type="bpe", vocab_size=40)
        )
        pieces = list_pieces(directory / f"{name}.spm")
        (directory / f"opus.{side}.vocab").write_text("\n".join(pieces) + "\n", "utf-8")
        shapes[f"{stack}_Wemb"] = len(pieces), 16
    shapes["decoder_ff_logit_out_b"] = 1, len(pieces)
    for layer in (
        "encoder_l1_self",
        "decoder_l1_self",
        "decoder_l1_context",
        "encoder_l1_ffn",
        "decoder_l1_ffn",
    ):
        is_ffn = layer.endswith("ffn")
        for suffix in "12" if is_ffn else "qkvo":
            shapes |= {f"{layer}_W{suffix}": (16, 16), f"{layer}_b{suffix}": (1, 16)}
        for suffix in "scale", "bias":
            shapes[f"{layer}_{'ffn' if is_ffn else 'Wo'}_ln_{suffix}"] = 1, 16
    random_generator = np.random.default_rng(1)
    weights = {
        name: random_generator.normal(size=shape).astype("f4") for name, shape in shapes.items()
    }
    weights["special:model.yml"] = np.frombuffer(MARIAN_CONFIG.encode() + b"\0", np.int8)
    np.savez(directory / "opus.npz", **weights)
    (directory / "decoder.yml").write_text(
        "models: [opus.npz]\nvocabs: [opus.src.vocab, opus.trg.vocab]\nbeam-size: 6\n"
    )
    (directory / "README.md").write_text("* download: /OPUS-MT-models/en-es/opus-2022-07-28.zip")
    return directory


@pytest.mark.parametrize("is_yaml", [False, True])
def test_marian_release_installs_with_either_vocabulary_format(marian_directory, is_yaml):
    expected = list_pieces(marian_directory / "source.spm")
    if is_yaml:
        entries = (
            f"{json.dumps(piece, ensure_ascii=False)}: {index}\n"
            for index, piece in enumerate(expected)
        )
        (marian_directory / "opus.src.vocab").write_text("".join(entries), "utf-8")
    shutil.make_archive(marian_directory, "zip", marian_directory)
    model = install_model(marian_directory.with_suffix(".zip"))
    assert read_vocabulary(model.directory, "source") == expected
    assert read_vocabulary(model.directory, "target") == list_pieces(
        marian_directory / "target.spm"
    )
    assert (model.beam_size, model.normalizes_punctuation) == (6, True)


@pytest.mark.parametrize("languages", [("ja", "fi"), ("en", "fi"), ("es", "en")])
def test_marian_release_for_other_languages_is_rejected(marian_directory, languages):
    with pytest.raises(UserError, match="the model translates en-es"):
        add_model(marian_directory, *languages)


def test_undeclared_model_for_other_script_is_rejected(marian_directory):
    (marian_directory / "README.md").unlink()
    with pytest.raises(UserError, match=r"source\.spm has no words in the script of Japanese"):
        add_model(marian_directory, "ja", "fi")


def test_vocabulary_without_source_pieces_is_rejected(model_directory):
    replace_tokens(model_directory, list("가나다라마바사아자차"))
    with pytest.raises(UserError, match=r"only \d+% of the pieces in source\.spm"):
        add_model(model_directory, "en", "es")


def test_separate_target_vocabulary_is_used(model_directory):
    tokens = list(json.loads((model_directory / "vocab.json").read_bytes()))[:-1]
    write_vocabulary(model_directory / "target_vocab.json", [*reversed(tokens), "<pad>"])
    directory = add_model(model_directory, "en", "es")
    assert read_vocabulary(directory, "source") == tokens
    assert read_vocabulary(directory, "target") == tokens[::-1]


def test_half_precision_checkpoint_converts_as_single_precision(model_directory):
    path, converted_weights = model_directory / "model.safetensors", []
    for dtype in "f2", "f4":
        save_file({name: array.astype(dtype) for name, array in load_file(path).items()}, path)
        directory = add_model(model_directory, "en", "es")
        converted_weights.append((directory / "model" / "model.bin").read_bytes())
    assert converted_weights[0] == converted_weights[1]


@pytest.mark.parametrize("is_release_0_1_0", [False, True])
def test_installed_model_selects_prefix_token_by_target_script(model_directory, is_release_0_1_0):
    replace_tokens(model_directory, [">>cmn<<", ">>cmn_Hans<<", ">>cmn_Hant<<"])
    directory = add_model(model_directory, "en", "zh-Hans")
    if is_release_0_1_0:
        metadata = {"name": "tiny", "pair": "en-zh", "prompt": [">>cmn<<"], "ending": []}
        (directory / "model.json").write_text(json.dumps(metadata))
    assert find_model("", "en", "zh-Hans").prefix_tokens == [">>cmn_Hans<<"]
    assert find_model("", "en", "zh-TW").prefix_tokens == [">>cmn_Hant<<"]
    with pytest.raises(UserError, match="other languages; select a model for en-de"):
        add_model(model_directory, "en", "de")


def test_any_file_of_model_selects_its_directory(model_directory):
    directory = add_model(model_directory, "en", "es")
    assert add_model(model_directory / "model.safetensors", "en", "es") == directory
    assert add_model(directory / "model" / "model.bin", "en", "es").samefile(directory)


def test_zip_of_installed_model_keeps_its_settings(marian_directory, tmp_path):
    model = install_model(marian_directory)
    shutil.make_archive(tmp_path / "copy", "zip", model.directory)
    assert install_model(tmp_path / "copy.zip")[1:] == model[1:]


def test_argos_target_prefix_is_forced_and_removed(model_directory, tmp_path):
    directory = tmp_path / "argos"
    shutil.copytree(add_model(model_directory, "en", "es") / "model", directory / "model")
    shutil.copy(model_directory / "source.spm", directory / "sentencepiece.model")
    (directory / "metadata.json").write_text('{"target_prefix": "<s>"}')
    tokenizer = ModelTokenizer(install_model(directory))
    assert tokenizer.encode_target("la") == ["<s>", "▁", "l", "a"]
    assert tokenizer.decode_target(["<s>", "▁", "l", "a"]) == " la"


def test_tokenizer_decodes_byte_pieces(tmp_path):
    for name in "source.spm", "target.spm":
        (tmp_path / name).write_bytes(
            train_tokenizer("un cafe", model_type="char", byte_fallback=True)
        )
    tokenizer = ModelTokenizer(NeuralModel(tmp_path, "tiny", "en-fr", [], []))
    tokens = tokenizer.encode_target("un café")
    assert tokens[-2:] == ["<0xC3>", "<0xA9>"]
    assert tokenizer.decode_target([*tokens, "▁noir"]) == " un café noir"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“Don’t”…", '"Don\'t"...'),
        ("１．５，好。是。", "1.5,好. 是."),
        ("co\N{SOFT HYPHEN}ver\t \N{ZERO WIDTH SPACE}it", "cover it"),
    ],
)
def test_punctuation_is_normalized(text, expected):
    assert normalize_punctuation(text) == expected
