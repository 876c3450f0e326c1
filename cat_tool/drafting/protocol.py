"""The requests and responses of the line protocol (docs/protocol.md), and their JSON form."""

import json
import re
from collections.abc import Sequence
from typing import Annotated, Any, get_args

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, field

from cat_engine.drafts import AlignmentPoint
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import from_json, to_json
from cat_tool.drafting.messages import MAX_TEXT_LENGTH, DictionaryEntry, PhraseTranslation
from cat_tool.tm.records import ConcordanceHit, Match

Text = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
Int64 = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]

_SURROGATE = re.compile("[\ud800-\udfff]")
_VALIDATION_ERROR = re.compile(r"(?P<cause>.*) - at `\$\.(?P<field>.*)`")
_MISSING_FIELD = re.compile(r"Object missing required field `(.*)`")


class Request(Struct, tag_field="op", frozen=True, kw_only=True):
    request_id: Int64 | Text | UnsetType = field(default=UNSET, name="request_id")


class TranslateRequest(Request, tag="translate", frozen=True):
    source: Text = field(name="source")
    previous_source: Text | None = field(default=None, name="previous")


class CompleteRequest(Request, tag="complete", frozen=True):
    source: Text = field(name="source")
    prefix: Text = field(name="prefix")
    previous_source: Text | None = field(default=None, name="previous")


class LearnRequest(Request, tag="learn", frozen=True):
    key: Text | int = field(name="id")
    source: Text = field(name="source")
    target: Text = field(name="target")
    author: Text | None = field(default=None, name="author")
    previous_source: Text | None = field(default=None, name="previous")


class ForgetRequest(Request, tag="forget", frozen=True):
    key: Text | int | UnsetType = field(default=UNSET, name="id")
    unit_id: Int64 | UnsetType = field(default=UNSET, name="pair")


class MatchRequest(Request, tag="match", frozen=True):
    source: Text = field(name="source")
    previous_source: Text | None = field(default=None, name="previous")


class ConcordanceRequest(Request, tag="concordance", frozen=True):
    query: Text = field(name="query")
    in_target: bool = field(default=False, name="in_target")
    brief: bool = field(default=False, name="brief")


class AlignRequest(Request, tag="align", frozen=True):
    source: Text = field(name="source")
    target: Text = field(name="target")


class AlternativesRequest(Request, tag="alternatives", frozen=True):
    phrase: Text = field(name="phrase")


class LookUpRequest(Request, tag="look_up", frozen=True):
    text: Text = field(name="text")


class AffectedRequest(Request, tag="affected", frozen=True):
    source: Text = field(name="source")
    draft: Text = field(name="draft")
    target: Text = field(name="target")
    candidates: list[str] = field(name="candidates")


class TrainRequest(Request, tag="train", frozen=True):
    tune: bool = field(default=True, name="tune")


class CancelRequest(Request, tag="cancel", frozen=True):
    """Cancels the request with the same `request_id`, or training if `request_id` is unset."""


class StateRequest(Request, tag="state", frozen=True):
    pass


AnyRequest = (
    TranslateRequest
    | CompleteRequest
    | LearnRequest
    | ForgetRequest
    | MatchRequest
    | ConcordanceRequest
    | AlignRequest
    | AlternativesRequest
    | LookUpRequest
    | AffectedRequest
    | TrainRequest
    | CancelRequest
    | StateRequest
)
_REQUEST_TYPES = {cls.__struct_config__.tag: cls for cls in get_args(AnyRequest)}


class EmptyResponse(Struct):
    pass


class CompleteResponse(Struct):
    text: str = field(name="text")


class MatchResponse(Struct):
    matches: list[Match] = field(name="matches")


class ConcordanceResponse(Struct):
    hits: list[ConcordanceHit] = field(name="hits")


class AlignResponse(Struct):
    alignment: Sequence[AlignmentPoint] = field(name="links")


class AlternativesResponse(Struct):
    options: list[PhraseTranslation] = field(name="options")


class LookUpResponse(Struct):
    entries: list[DictionaryEntry] = field(name="entries")


class AffectedResponse(Struct):
    indexes: list[int] = field(name="positions")


class FailureResponse(Struct, omit_defaults=True):
    """An error or `busy` response.

    Converting a successful response to this type yields the default field values.
    """

    error: str | None = field(default=None, name="error")
    is_busy: bool = field(default=False, name="busy")


def encode_message(message: Struct, *, with_templates: bool = False) -> bytes:
    """Serialize `message` as one JSON line.

    With `with_templates`, each translatable text is a list of its template and values.
    """
    builtins = msgspec.to_builtins(message, enc_hook=to_json if with_templates else str)
    return json.dumps(builtins).encode() + b"\n"


def decode_response(line: bytes) -> dict[str, Any]:
    response: dict[str, Any] = json.loads(line)
    return response | {
        key: from_json(response[key]) for key in ("error", "notice") if key in response
    }


def decode_request(line: bytes) -> AnyRequest:
    """Parse and validate `line` without type coercion. Raise `InvalidInputError` if invalid."""
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"the request is not valid UTF-8 JSON: {error}") from None
    if not isinstance(fields, dict):
        raise InvalidInputError("the request is not a JSON object")
    operation = fields.get("op")
    if not isinstance(operation, str) or operation not in _REQUEST_TYPES:
        raise InvalidInputError(f'field "op": expected one of {", ".join(_REQUEST_TYPES)}')
    request_type = _REQUEST_TYPES[operation]
    # Unknown fields are ignored.
    fields = {
        name: fields[name] for name in request_type.__struct_encode_fields__ if name in fields
    }
    for name, value in fields.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str) and _SURROGATE.search(item):
                raise InvalidInputError(f'field "{name}": contains an unpaired surrogate')
    try:
        request: AnyRequest = msgspec.convert(fields, request_type)
    except msgspec.ValidationError as error:
        raise InvalidInputError(_format_validation_error(str(error))) from None
    return request


def _format_validation_error(message: str) -> str:
    if match := _MISSING_FIELD.fullmatch(message):
        return f'field "{match[1]}": missing'
    if match := _VALIDATION_ERROR.fullmatch(message):
        return f'field "{match["field"]}": {match["cause"].replace("`", "").lower()}'
    return message
