"""The LLM engine's options, and validation of the endpoint."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec import Struct, field

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST_PATTERN = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\.?|[0-9a-f.]*:[0-9a-f:.]+")
_URL_PATTERN = re.compile(r"[!-~]+")
_ENDPOINT_SUFFIX = re.compile(r"/(chat/completions|models|api(/chat|/generate)?)$")
_CLOUD_MODEL_SUFFIX = re.compile(r"[:-]cloud$", re.IGNORECASE)  # Ollama forwards these


class LLMOptions(Struct, frozen=True, omit_defaults=True):
    """LLM options, stored only in local settings so that a project file cannot set the URL."""

    url: str = field(default="", name="url")
    model_name: str = field(default="", name="model")  # empty for the server's only model
    instructions: str = field(default="", name="instructions")
    # The `ServerAddress.origin` through which the user allows text to leave this computer.
    confirmed_origin: str = field(default="", name="confirmed_origin")


class ServerAddress(NamedTuple):
    scheme: str
    host: str
    port: int
    base_path: str

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


def is_loopback_host(host: str) -> bool:
    """Return whether `host` is `localhost` or a loopback IP address, without a DNS lookup."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_cloud_model(model_name: str) -> bool:
    return bool(_CLOUD_MODEL_SUFFIX.search(model_name))


def parse_server_url(url: str) -> ServerAddress:
    """Parse `url`, with or without its scheme, `/v1` and `/chat/completions`."""
    if not (url := url.strip()):
        raise InvalidInputError(tr("Enter the address of the LLM server (--llm-url), and connect"))
    # The message omits `url`, which may contain a password.
    error = InvalidInputError(
        tr("Invalid LLM server address: expected http://HOST:PORT, without a user name or query")
    )
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise error from None
    if not (
        _URL_PATTERN.fullmatch(url)
        and _HOST_PATTERN.fullmatch(host)
        and parts.scheme in _DEFAULT_PORTS
        and port != 0
        and not ("@" in parts.netloc or parts.query)
    ):
        raise error
    base_path = _ENDPOINT_SUFFIX.sub("", parts.path.rstrip("/")) or "/v1"
    return ServerAddress(parts.scheme, host, port or _DEFAULT_PORTS[parts.scheme], base_path)


def validate_server_address(options: LLMOptions) -> ServerAddress:
    """Return the address in `options`. Raise for an unconfirmed remote host or cloud model."""
    address = parse_server_url(options.url)
    if options.confirmed_origin == address.origin:
        return address
    if not is_loopback_host(address.host):
        location = address.origin
    elif is_cloud_model(options.model_name):
        location = options.model_name
    else:
        return address
    template = tr(
        "{} is not on this computer: confirm that this client's text may be sent there "
        "(--llm-allow-remote)"
    )
    raise InvalidInputError(template.format(location))
