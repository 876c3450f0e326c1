"""Model downloads, from a mock hub."""

import hashlib
import shutil
from pathlib import Path

import pytest

from cat_tool.core.errors import UserError
from cat_tool.drafting.engines.ctranslate2 import model_catalog
from cat_tool.drafting.engines.ctranslate2.models import find_model
from cat_tool.services.training.model_installation import add_model, download_model

NAME = "Helsinki-NLP/opus-mt-en-es"


@pytest.fixture(autouse=True)
def publish_model(model_hub, model_directory):
    model_hub.repositories[NAME] = model_directory


def read_weights(directory):
    return (directory / "model" / "model.bin").read_bytes()


def test_download_installs_model_once_and_removes_staged_files(model_hub, home_directory):
    fractions = []
    directory = download_model(NAME, "en", "es", lambda _, fraction: fractions.append(fraction))
    assert find_model("", "en", "es")[:2] == (directory, NAME)
    assert fractions == sorted(fractions)
    assert not list(home_directory.glob("data/models/.downloads/*/*"))
    request_count = len(model_hub.request_paths)
    assert download_model(NAME, "en-GB", "es-MX") == directory
    assert len(model_hub.request_paths) == request_count


@pytest.mark.parametrize("supports_ranges", [True, False])
def test_interrupted_download_resumes(model_hub, model_directory, supports_ranges):
    model_hub.max_response_bytes = 1000
    with pytest.raises(UserError, match="no connection"):
        download_model(NAME, "en", "es")
    model_hub.max_response_bytes, model_hub.supports_ranges = None, supports_ranges
    directory = download_model(NAME, "en", "es")
    assert model_hub.weight_offsets == [0, 1000, 2000, 3000, 4000]
    assert read_weights(directory) == read_weights(add_model(model_directory, "en", "es"))


def test_download_restarts_when_weights_change(model_hub, model_directory):
    model_hub.max_response_bytes = 1000
    with pytest.raises(UserError):
        download_model(NAME, "en", "es")
    path = model_directory / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-4] + bytes(4))
    model_hub.max_response_bytes = None
    download_model(NAME, "en", "es")
    assert model_hub.weight_offsets[-1] == 0


def test_corrupt_download_is_rejected_and_discarded(model_hub):
    model_hub.corrupts_weights = True
    with pytest.raises(UserError, match=r"model\.safetensors does not match its checksum"):
        download_model(NAME, "en", "es")
    with pytest.raises(UserError, match="No neural model"):
        find_model("", "en", "es")
    model_hub.corrupts_weights = False
    download_model(NAME, "en", "es")
    assert model_hub.weight_offsets == [0, 0]


def test_missing_model_names_alternative_without_requesting_it(model_hub):
    with pytest.raises(UserError, match=r"404 Not Found.*--model google-t5/t5-small"):
        download_model("Helsinki-NLP/opus-mt-en-de", "en", "de")
    assert model_hub.request_paths == ["/api/models/Helsinki-NLP/opus-mt-en-de"]


def test_concurrent_download_of_same_model_is_rejected():
    def start_concurrent_download(_stage, fraction):
        if not fraction:
            download_model(NAME, "en", "es")

    with pytest.raises(UserError, match="another window or command is downloading"):
        download_model(NAME, "en", "es", start_concurrent_download)


def test_catalog_archive_is_downloaded_from_its_url(model_hub, model_directory, monkeypatch):
    path = Path(shutil.make_archive(model_directory, "zip", model_directory))
    model_hub.repositories["files"] = path.parent
    url = f"{model_hub.url}/files/resolve/main/{path.name}"
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    entry = model_catalog.CatalogEntry("en", "es", "zipped", 1, "MIT", url=url, sha256=checksum)
    monkeypatch.setattr(model_catalog, "load_catalog", lambda: (entry,))
    assert download_model("zipped", "en", "es") == find_model("", "en", "es").directory
