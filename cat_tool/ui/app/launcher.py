"""Installs an application launcher and icon on Linux, macOS or Windows."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import platformdirs
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

from cat_tool.core.atomic import write_atomically
from cat_tool.core.errors import UserError
from cat_tool.core.user_profile import APPLICATION_NAME, get_data_directory

_SUMMARY = "Translate documents with an engine that learns from each correction"
_ARGUMENTS = ("-P", "-m", "cat_tool", "open")  # -P: no imports from the working directory


def install_launcher() -> Path:
    """Install a launcher for the current user and interpreter, and return its path."""
    if sys.platform == "win32":
        menu_directory = Path(
            os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs"
        )
        return _install_shortcut(menu_directory)
    if sys.platform == "darwin":
        return install_bundle(Path.home() / "Applications")
    return install_desktop_entry(platformdirs.user_data_path() / "applications")


def install_desktop_entry(directory: Path) -> Path:
    icon = get_data_directory() / f"{APPLICATION_NAME}.svg"
    write_atomically(icon, _read_icon_svg())
    # The Desktop Entry specification escapes an argument once for quoting, then again as a value.
    program = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("%", "%%")
    fields = {
        "Type": "Application",
        "Name": APPLICATION_NAME,
        "Comment": _SUMMARY,
        "Exec": f'"{program}" {" ".join(_ARGUMENTS)} %f',
        "Icon": str(icon),
        "Categories": "Office;",
        "StartupWMClass": APPLICATION_NAME,
    }
    lines = [f"{key}={value}\n".replace("\\", "\\\\") for key, value in fields.items()]
    entry = directory / f"{APPLICATION_NAME}.desktop"
    directory.mkdir(parents=True, exist_ok=True)
    write_atomically(entry, "".join(["[Desktop Entry]\n", *lines]).encode())
    return entry


def install_bundle(directory: Path) -> Path:
    contents = directory / f"{APPLICATION_NAME}.app" / "Contents"
    for subdirectory in "MacOS", "Resources":
        (contents / subdirectory).mkdir(parents=True, exist_ok=True)
    # Qt cannot read back the ICNS files that it writes, so wrap a PNG in two chunks.
    icon = _encode_icns_chunk(b"icns", _encode_icns_chunk(b"ic08", _render_icon("PNG")))
    write_atomically(contents / "Resources" / f"{APPLICATION_NAME}.icns", icon)
    script = contents / "MacOS" / APPLICATION_NAME
    write_atomically(
        script, f"#!/bin/sh\nexec {shlex.join([sys.executable, *_ARGUMENTS])}\n".encode()
    )
    script.chmod(0o755)
    bundle_info = {
        "CFBundleName": APPLICATION_NAME,
        "CFBundleIdentifier": f"local.{APPLICATION_NAME}",
        "CFBundleExecutable": APPLICATION_NAME,
        "CFBundleIconFile": APPLICATION_NAME,
        "CFBundlePackageType": "APPL",
    }
    write_atomically(contents / "Info.plist", plistlib.dumps(bundle_info))
    return contents.parent


def _install_shortcut(directory: Path) -> Path:
    icon, shortcut = (
        get_data_directory() / f"{APPLICATION_NAME}.ico",
        directory / f"{APPLICATION_NAME}.lnk",
    )
    write_atomically(icon, _render_icon("ICO"))
    properties = {
        "TargetPath": str(Path(sys.executable).with_name("pythonw.exe")),  # opens no console
        "Arguments": " ".join(_ARGUMENTS),
        "IconLocation": str(icon),
        "Description": _SUMMARY,
    }
    # Values are passed as environment variables, so PowerShell never parses them as code.
    script = "$s = (New-Object -ComObject WScript.Shell).CreateShortcut($env:Shortcut); "
    script += "".join(f"$s.{name} = $env:{name}; " for name in properties) + "$s.Save()"
    environment = os.environ | properties | {"Shortcut": str(shortcut)}
    if exit_status := subprocess.call(
        ["powershell", "-NoProfile", "-Command", script], env=environment
    ):
        raise UserError(f"{shortcut}: cannot create shortcut: PowerShell exit status {exit_status}")
    return shortcut


def _read_icon_svg() -> bytes:
    return (files("cat_resources") / "icons" / f"{APPLICATION_NAME}.svg").read_bytes()


def _render_icon(image_format: str) -> bytes:
    image = QImage(256, 256, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(_read_icon_svg()).render(painter)
    buffer = QBuffer()
    QImageWriter(buffer, image_format.encode()).write(image)
    return bytes(buffer.data().data())


def _encode_icns_chunk(chunk_type: bytes, content: bytes) -> bytes:
    return chunk_type + (8 + len(content)).to_bytes(4) + content
