"""Tests of server address validation as a pure function; none opens a connection."""

import click
import pytest

from cat_tool.cli.llm_options import build_llm_options
from cat_tool.core.errors import InvalidInputError
from cat_tool.drafting.engines.llm.options import (
    LLMOptions,
    parse_server_url,
    validate_server_address,
)


@pytest.mark.parametrize(
    ("url", "origin", "base_path"),
    [
        ("http://127.0.0.1:8080", "http://127.0.0.1:8080", "/v1"),
        (" LocalHost:11434/ ", "http://localhost:11434", "/v1"),
        ("http://localhost:11434/api/chat", "http://localhost:11434", "/v1"),
        ("http://127.8.0.1:1/v1/chat/completions", "http://127.8.0.1:1", "/v1"),
        ("https://[::1]/openai/v1/", "https://[::1]:443", "/openai/v1"),
        ("http://127.0.0.1:8080/#/chat", "http://127.0.0.1:8080", "/v1"),
    ],
)
def test_loopback_url_is_accepted_and_normalized(url, origin, base_path):
    address = validate_server_address(LLMOptions(url))
    assert (address.origin, address.base_path) == (origin, base_path)


@pytest.mark.parametrize(
    "host",
    [
        "llm.example",
        "192.0.2.1",
        "[2001:db8::1]",
        "0.0.0.0",
        "localhost.example",
        "127.0.0.1.example",
    ],
)
def test_remote_host_requires_confirmation_of_same_origin(host):
    url = f"http://{host}:8080"
    for confirmed_origin in "", f"http://{host}:8081", f"https://{host}:8080":
        with pytest.raises(InvalidInputError, match="is not on this computer"):
            validate_server_address(LLMOptions(url, confirmed_origin=confirmed_origin))
    assert validate_server_address(LLMOptions(url, confirmed_origin=url)).origin == url


@pytest.mark.parametrize(
    "url",
    [
        "http://localhost@llm.example",
        "http://user:secret@localhost",
        "http://localhost\\.example",
        "http://local\thost",
        "http://localhost:99999",
        "http://localhost:0",
        "http://localhost/?key=secret",
        "http://[::1",
        "http://a..b",
        "file:///model.gguf",
    ],
)
def test_malformed_url_is_rejected_and_omitted_from_error(url):
    with pytest.raises(InvalidInputError, match="Invalid LLM server address") as error:
        parse_server_url(url)
    assert "secret" not in str(error.value)


def test_cloud_model_requires_confirmation():
    with pytest.raises(InvalidInputError, match="large:120b-cloud is not on this computer"):
        validate_server_address(LLMOptions("localhost:1", "large:120b-cloud"))


def test_command_line_confirmation_is_bound_to_origin():
    url = "https://llm.example/v1"
    with pytest.raises(InvalidInputError, match="--llm-allow-remote"):
        build_llm_options("llm", url, None, None, False)
    assert build_llm_options("llm", url, "small", None, True) == {
        "url": url,
        "model": "small",
        "confirmed_origin": "https://llm.example:443",
    }


@pytest.mark.parametrize(("engine_id", "url"), [("llm", None), ("phrase", "localhost:1")])
def test_command_line_requires_engine_and_url_together(engine_id, url):
    with pytest.raises(click.UsageError):
        build_llm_options(engine_id, url, None, None, False)
