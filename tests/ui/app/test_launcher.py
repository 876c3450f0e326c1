import configparser
import plistlib
import shlex
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from cat_tool.ui.app.launcher import install_bundle, install_desktop_entry

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows uses a .lnk shortcut")


def test_desktop_entry_runs_current_installation(tmp_path, qapp):
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(install_desktop_entry(tmp_path / "applications"), encoding="utf-8")
    command = shlex.split(entry["Desktop Entry"]["Exec"].replace("%f", "--help"))
    assert b"Open the editor" in subprocess.check_output(command)
    assert not QImage(entry["Desktop Entry"]["Icon"]).isNull()


def test_macos_bundle_contains_executable_and_icon(tmp_path, qapp):
    contents = install_bundle(tmp_path) / "Contents"
    bundle_info = plistlib.loads((contents / "Info.plist").read_bytes())
    assert sys.executable in (contents / "MacOS" / bundle_info["CFBundleExecutable"]).read_text()
    icon = QImage(str(contents / "Resources" / f"{bundle_info['CFBundleIconFile']}.icns"))
    assert icon.pixelColor(128, 128).alpha() == 255
