import json

from cat_engine.decoder.features import FEATURES, TuningGroup
from cat_engine.weights import load_default_weights, load_weights


def test_every_feature_has_default_weight():
    assert list(load_default_weights()) == list(FEATURES)


def test_load_weights_migrates_old_feature_names(tmp_path):
    (tmp_path / "weights.json").write_text(json.dumps({"forward": 1.5, "distortion": -2.5}))
    expected = load_default_weights() | {"direct_phrase_probability": 1.5, "distortion": -2.5}
    assert load_weights(tmp_path) == expected


def test_constraint_weights_are_not_tuned():
    assert FEATURES["learned_term_ignored"] is TuningGroup.MANUAL
    assert FEATURES["language_model"] is TuningGroup.CORPUS
