import subprocess
import sys

from cat_tool.core.log_file import LOG_BACKUP_COUNT, MAX_LOG_BYTES

PREAMBLE = """
import logging
from cat_tool.core.crashes import install_crash_log
from cat_tool.core.logs import log_and_suppress
install_crash_log()
logger = logging.getLogger("cat_tool.example")
"""


def run_script(script):
    return subprocess.run([sys.executable, "-c", PREAMBLE + script], capture_output=True, text=True)


def test_log_has_error_types_and_locations_but_no_user_text_or_paths(home_directory):
    result = run_script("""
with log_and_suppress(OSError): open("/secret-client/contract.docx")
logger.info("Imported %s units from %s", 12, "secret.tmx")
logger.error(ValueError("secret price"))
logging.getLogger("sqlalchemy").debug("secret query")
""")
    text = (home_directory / "data/logs/cat-tool.log").read_text(encoding="utf-8")
    assert (result.returncode, result.stderr) == (0, "")
    assert "WARNING <string>:8 Suppressed exception\nbuiltins.FileNotFoundError (errno 2)" in text
    assert "Imported %s units from %s [12, <str>]" in text
    assert "secret" not in text
    assert sys.prefix not in text


def test_log_and_suppress_propagates_other_exception_types(home_directory):
    assert run_script("with log_and_suppress(OSError): int('x')").returncode == 1


def test_log_rotates_at_size_limit(home_directory):
    run_script(f"for _ in range(20): logger.info('x' * {MAX_LOG_BYTES // 4})")
    sizes = [path.stat().st_size for path in (home_directory / "data/logs").iterdir()]
    assert len(sizes) == LOG_BACKUP_COUNT + 1
    assert max(sizes) <= MAX_LOG_BYTES


def test_unwritable_log_raises_no_error(home_directory):
    (home_directory / "data").mkdir(parents=True, exist_ok=True)
    (home_directory / "data/logs").write_text("")
    result = run_script("logger.warning('Retrying')")
    assert (result.returncode, result.stderr) == (0, "")
