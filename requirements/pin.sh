#!/bin/sh
# Pins what pyproject.toml asks for, on all platforms at once. Needs uv; --upgrade takes the newest.
cd "$(dirname "$0")/.." &&
  uv pip compile pyproject.toml --extra dev --universal --python-version 3.14 --no-annotate \
    --quiet --custom-compile-command requirements/pin.sh --output-file requirements/pins.txt "$@"
