import subprocess
import sys


def test_uncaught_exception_is_logged_without_user_text(home_directory):
    script = (
        "from cat_tool.core.crashes import install_crash_log; install_crash_log()\n"
        "def look_up(): return {}['secret merger']\n"
        "try: look_up()\n"
        "except KeyError: int('secret price')\n"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    [log_path] = home_directory.rglob("*.log")
    text = log_path.read_text(encoding="utf-8")
    assert (result.returncode, str(log_path) in result.stderr) == (1, True)
    assert all(word in text for word in ("ValueError", "KeyError", ":2 in look_up"))
    assert "secret" not in text + result.stderr


def test_native_crash_is_logged_without_user_text(home_directory):
    script = (
        "import os; from cat_tool.core.crashes import log_fatal_errors; log_fatal_errors()\n"
        "def paint(text): os.abort()\n"
        "paint('secret merger')\n"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=home_directory.parent).returncode
    [log_path] = home_directory.rglob("fatal.txt")
    text = log_path.read_text(encoding="utf-8")
    assert "line 2 in paint" in text
    assert "secret" not in text
