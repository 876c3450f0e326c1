import ast
import pickle
from pathlib import Path

import pytest

import cat_tool
from cat_tool.core import errors
from cat_tool.core.errors import UserError, format_error
from cat_tool.core.messages import join_messages, tr
from cat_tool.drafting.protocol import FailureResponse, decode_response, encode_message

PACKAGE_DIRECTORY = Path(cat_tool.__file__).parent
# CLI output and errors for malformed protocol requests are never shown in the GUI.
UNTRANSLATED_PATHS = ("cli/", "drafting/server/", "drafting/protocol.py", "ui/app/launcher.py")
MESSAGE_CALLABLES = (
    *(name for name in vars(errors) if name.endswith("Error")),
    "SkippedEntry",
    "progress",
)


def find_untranslated_lines(source):
    """Yield the numbers of the lines in `source` that pass a user message without `tr`."""
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and ast.unparse(call.func) in MESSAGE_CALLABLES and call.args:
            argument = call.args[0]
            operands = argument.values if isinstance(argument, ast.BoolOp) else [argument]
            if any(isinstance(operand, ast.JoinedStr | ast.Constant) for operand in operands):
                yield call.lineno


def test_gui_visible_messages_are_wrapped_in_tr():
    assert list(find_untranslated_lines('raise UserError(f"{path}: is empty")')) == [1]
    names = (
        path.relative_to(PACKAGE_DIRECTORY).as_posix() for path in PACKAGE_DIRECTORY.rglob("*.py")
    )
    violations = [
        f"{name}:{line}"
        for name in names
        if not name.startswith(UNTRANSLATED_PATHS)
        for line in find_untranslated_lines((PACKAGE_DIRECTORY / name).read_text(encoding="utf-8"))
    ]
    assert violations == []


def send_through_protocol(message):
    return decode_response(encode_message(FailureResponse(message), with_templates=True))["error"]


def send_through_pickle(message):
    return pickle.loads(pickle.dumps(message))


@pytest.mark.parametrize("send_message", [send_through_protocol, send_through_pickle])
def test_serialized_error_message_preserves_templates(send_message):
    detail = join_messages("; ", [tr("over {:,} lines").format(5000), "{as typed}"])
    message = send_message(format_error(UserError(tr("{}: {}").format(Path("a.txt"), detail))))
    assert message == "a.txt: over 5,000 lines; {as typed}"
    nested_message = message.values[1].values[0]
    assert (nested_message.template, nested_message.values) == ("over {:,} lines", (5000,))
