"""Loading and saving of the default and tuned feature weights."""

import json
from collections.abc import Mapping
from pathlib import Path

from cat_engine.drafts import EngineError

_FILE_NAME = "weights.json"
# Maps the feature names in weights stored by release 0.1.0 to the current ones.
_RENAMED_FEATURES_PATH = Path(__file__).with_name("renamed_features.json")


def load_default_weights() -> dict[str, float]:
    return _read_weights(Path(__file__).with_name(_FILE_NAME))


def load_weights(directory: Path) -> dict[str, float]:
    """Return the tuned weights in `directory`, with defaults for missing features."""
    defaults = load_default_weights()
    if not (directory / _FILE_NAME).exists():
        return defaults
    current_names = json.loads(_RENAMED_FEATURES_PATH.read_bytes())
    tuned = {
        current_names.get(name, name): value
        for name, value in _read_weights(directory / _FILE_NAME).items()
    }
    return {name: tuned.get(name, default) for name, default in defaults.items()}


def save_weights(directory: Path, weights: Mapping[str, float]) -> None:
    temporary_path = directory / f"{_FILE_NAME}.part"
    temporary_path.write_text(json.dumps(weights, indent=2) + "\n", encoding="ascii")
    temporary_path.replace(directory / _FILE_NAME)


def _read_weights(path: Path) -> dict[str, float]:
    try:
        return {name: float(value) for name, value in json.loads(path.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise EngineError(f"{path}: weights file is unreadable or corrupt") from error
