"""The neural engine, on a tiny model with random weights."""

import errno
import io
import pickle
import pickletools
import shutil
import zipfile
from pathlib import Path

import pytest

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import UserError
from cat_tool.drafting.engine_api import LanguagePair, TranslationRequest
from cat_tool.drafting.engines.ctranslate2.models import find_model
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.settings import EngineSelection, PipelineConfig
from cat_tool.services.training.model_installation import add_model, download_model

pytest.importorskip("ctranslate2", reason="needs the neural extra")


def translate_sources(model_path, *sources_and_prefixes):
    from cat_tool.drafting.engines.ctranslate2.translator import NeuralEngine

    engine, language_pair = (
        NeuralEngine(find_model(str(model_path), "en", "es")),
        LanguagePair("en", "es"),
    )
    requests = (
        TranslationRequest(source=source, language_pair=language_pair, target_prefix=prefix)
        for source, prefix in sources_and_prefixes
    )
    return [engine.translate_segment(request, CancellationToken()).text for request in requests]


def translate_samples(model_path):
    return translate_sources(model_path, ("Open the cover.", ""), ("Open the cover.", "Abra la t"))


def test_model_is_converted_once_and_accepts_prefix(model_directory):
    model_path = add_model(model_directory, "en-US", "es")
    converted_at = (model_path / "model" / "model.bin").stat().st_mtime_ns
    unconstrained, forced = translate_samples(model_path)
    assert not unconstrained.startswith("Abra la")
    assert forced.startswith("Abra la")
    assert (
        add_model(model_directory, "en", "es") == model_path == find_model("", "en", "es").directory
    )
    assert (model_path / "model" / "model.bin").stat().st_mtime_ns == converted_at


def test_engine_translates_every_sentence_of_segment(model_directory):
    first, second, both, completion = translate_sources(
        add_model(model_directory, "en", "es"),
        ("Open the cover.", ""),
        ("Open cover.", ""),
        ("Open the cover. Open cover.", ""),
        ("Open the cover. Open cover.", "Abra. "),
    )
    assert (both, completion) == (f"{first} {second}", f"Abra. {second}")


def test_sentence_over_model_limit_is_split(model_directory, create_memory):
    add_model(model_directory, "en", "es")
    source = "Open the cover, " * 60 + "open the cover."
    with TranslationPipeline(
        PipelineConfig(create_memory("m").directory, selection=EngineSelection("neural"))
    ) as pipeline:
        plan = pipeline.plan_draft(source, None, CancellationToken())
        draft = pipeline.draft_segment(source)
    assert " ".join(chunk.request.source for chunk in plan.chunks) == source
    assert all(chunk.request.base_draft for chunk in plan.chunks)
    # The decoder discards the random model's text, so the origin is the default engine.
    assert (draft.text, draft.origin) == (source, "phrase")


def test_ctranslate2_and_argos_layouts_produce_identical_drafts(model_directory, tmp_path):
    model_path = add_model(model_directory, "en", "es")
    ct2_directory, argos_directory = tmp_path / "ct2", tmp_path / "argos" / "en_es"
    shutil.copytree(model_path / "model", ct2_directory)
    shutil.copytree(model_path / "model", argos_directory / "model")
    for directory in ct2_directory, argos_directory:
        shutil.copy(model_directory / "source.spm", directory / "sentencepiece.model")
    (argos_directory / "metadata.json").write_text('{"from_code": "en", "to_code": "es"}')
    shutil.make_archive(tmp_path / "packed", "zip", argos_directory.parent)
    for source_path in ct2_directory, tmp_path / "packed.zip":
        assert translate_samples(add_model(source_path, "en", "es")) == translate_samples(
            model_path
        )


def save_pytorch_checkpoint(weights, path, is_zip):
    """Pickle `weights` to `path` as calls of `torch._utils._rebuild_tensor_v2`."""

    def get_opcodes(value):
        return pickletools.optimize(pickle.dumps(value, 2))[2:-1]

    state = b"\x80\x02}"
    for key, (name, array) in enumerate(weights.items()):
        storage = (
            b"("
            + get_opcodes("storage")
            + b"ctorch\nFloatStorage\n"
            + get_opcodes(str(key))
            + b"tQ"
        )
        strides = tuple(stride // 4 for stride in array.strides)
        layout = b"".join(map(get_opcodes, (0, array.shape, strides, False)))
        state += (
            get_opcodes(name) + b"ctorch._utils\n_rebuild_tensor_v2\n(" + storage + layout + b"tRs"
        )
    if is_zip:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("model/data.pkl", state + b".")
            for key, array in enumerate(weights.values()):
                archive.writestr(f"model/data/{key}", array.tobytes())
    else:
        keys = pickle.dumps([str(key) for key in range(len(weights))], 2)
        data = b"".join(
            array.size.to_bytes(8, "little") + array.tobytes() for array in weights.values()
        )
        path.write_bytes(3 * pickle.dumps(0, 2) + state + b"." + keys + data)


@pytest.mark.parametrize("is_zip", [False, True])
def test_pytorch_checkpoints_produce_same_drafts_as_safetensors(model_directory, is_zip):
    from safetensors.numpy import load_file

    expected = translate_samples(add_model(model_directory, "en", "es"))
    safetensors_path = model_directory / "model.safetensors"
    save_pytorch_checkpoint(
        load_file(safetensors_path), model_directory / "pytorch_model.bin", is_zip
    )
    safetensors_path.unlink()
    assert translate_samples(add_model(model_directory, "en", "es")) == expected


def test_add_model_rejects_wrong_language_pair(model_directory):
    with pytest.raises(
        UserError, match="tiny: the model translates eng-spa; select a model for en-de"
    ):
        add_model(model_directory, "en", "de")


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "vocab.json", "source.spm"])
def test_add_model_rejects_corrupt_file_and_cleans_up(model_directory, home_directory, name):
    (model_directory / name).write_bytes((model_directory / name).read_bytes()[:50])
    with pytest.raises(UserError, match=r"^tiny: .*corrupt"):
        add_model(model_directory, "en", "es")
    assert not list(home_directory.glob("data/models/*/*"))


def test_add_model_rejects_pickle_with_non_tensor_objects(model_directory):
    (model_directory / "model.safetensors").unlink()
    (model_directory / "pytorch_model.bin").write_bytes(pickle.dumps(print))
    with pytest.raises(UserError, match=r"non-tensor object .*print"):
        add_model(model_directory, "en", "es")


def test_download_error_suggests_local_model(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match=r"download failed .* choose a model directory"):
        download_model("not a name", "en", "es")


def test_corrupt_model_falls_back_to_phrase_engine(model_directory, memory, send_requests):
    model_path = add_model(model_directory, "en", "es")
    requests = {"op": "translate", "source": "Move the box now."}, {"op": "state"}
    assert (
        send_requests(memory, *requests, selection=EngineSelection("neural"))[0]["origin"]
        == "neural"
    )
    (model_path / "model" / "model.bin").write_bytes(b"truncated")
    draft, state = send_requests(memory, *requests, selection=EngineSelection("neural"))
    assert (draft["text"], draft["origin"]) == ("Mueva la caja ahora.", "phrase")
    assert "tiny: the model is corrupt" in state["notice"]


@pytest.mark.parametrize("is_archive", [False, True])
def test_add_model_reports_full_disk_and_cleans_up(model_directory, monkeypatch, is_archive):
    def raise_disk_full_error(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = (
        Path(shutil.make_archive(model_directory, "zip", model_directory))
        if is_archive
        else model_directory
    )
    monkeypatch.setattr(
        "cat_tool.drafting.engines.ctranslate2.model_layouts.normalize_model_layout",
        raise_disk_full_error,
    )
    if is_archive:
        failing_stream, original_open = (
            type("Full", (io.RawIOBase,), {"write": raise_disk_full_error}),
            Path.open,
        )
        monkeypatch.setattr(
            Path,
            "open",
            lambda self, mode="r", **kwargs: (
                failing_stream() if mode == "wb" else original_open(self, mode, **kwargs)
            ),
        )
    with pytest.raises(UserError, match="the disk is full: free"):
        add_model(path, "en", "es")
    with pytest.raises(UserError, match="No neural model"):
        find_model("", "en", "es")
