import json

import pytest

from cat_tool.core.errors import InvalidInputError
from cat_tool.drafting.protocol import decode_request, encode_message

# Every documented field of every operation, with a valid value.
REQUESTS = [
    {"op": "translate", "source": "a", "previous": "b"},
    {"op": "complete", "source": "a", "prefix": "b", "previous": "c"},
    {"op": "learn", "id": "1", "source": "a", "target": "b", "author": "c", "previous": "d"},
    {"op": "forget", "id": "1"},
    {"op": "forget", "pair": 1},
    {"op": "match", "source": "a", "previous": "b"},
    {"op": "concordance", "query": "a", "in_target": True, "brief": True},
    {"op": "align", "source": "a", "target": "b"},
    {"op": "alternatives", "phrase": "a"},
    {"op": "look_up", "text": "a"},
    {"op": "affected", "source": "a", "draft": "b", "target": "c", "candidates": ["d"]},
    {"op": "train", "tune": False},
    {"op": "cancel", "request_id": "1"},
    {"op": "state"},
]


@pytest.mark.parametrize("fields", REQUESTS, ids=lambda fields: fields["op"])
def test_fields_round_trip_and_reject_other_types(fields):
    request = decode_request(json.dumps(fields | {"unknown": [1]}).encode())
    assert json.loads(encode_message(request)) == fields
    for name, valid_value in fields.items():
        for value in True, 1, 1.0, "1", None, [1], {}:
            is_valid = (
                (type(value) is type(valid_value) and value != [1] and name != "op")
                or (type(value) is int and name in ("id", "request_id"))
                or (value is None and name in ("previous", "author"))
            )
            if not is_valid:
                with pytest.raises(InvalidInputError, match=f'^field "{name}.*: expected'):
                    decode_request(json.dumps(fields | {name: value}).encode())


@pytest.mark.parametrize(
    "fields",
    [{"pair": True}, {"pair": 1.0}, {"pair": 2**70}, {"id": True}, {"id": 1, "pair": 1}, {}],
)
def test_invalid_forget_deletes_nothing(memory, send_requests, fields):
    unit_count = memory.get_counts().unit_count
    [response] = send_requests(memory, {"op": "forget", **fields})
    assert "expected" in response["error"]
    assert memory.get_counts().unit_count == unit_count
