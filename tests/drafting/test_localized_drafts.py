import pytest

SOURCE = "Move the box 1,500.5 now."
DRAFT = "Mueva la caja 1.500,5 ahora."


def test_translate_localizes_number(memory, send_requests):
    [response] = send_requests(memory, {"op": "translate", "source": SOURCE})
    assert response["text"] == DRAFT
    assert [[13, 20], [14, 21]] in response["links"]


@pytest.mark.parametrize("number", ["1.500,5", "1,500.5"])
def test_complete_accepts_source_and_target_number_formats(memory, send_requests, number):
    expected = f"Mueva la caja {number} ahora."
    requests = [
        {"op": "complete", "source": SOURCE, "prefix": expected[:length]}
        for length in range(len("Mueva la caja 1."), len(expected))
    ]
    assert {response["text"] for response in send_requests(memory, *requests)} == {expected}
