import pytest


@pytest.fixture
def dictionary_path(tmp_path):
    """Create a minimal Hunspell dictionary in ISO 8859-1; return its .dic path."""
    words = "6\nabra\nla\ncubierta/S\nbandeja/S\nescáner\netc.\n"
    affixes = "SET ISO8859-1\nTRY aeiour\nSFX S Y 1\nSFX S 0 s .\n"
    (tmp_path / "small.dic").write_text(words, "latin-1")
    (tmp_path / "small.aff").write_text(affixes, "latin-1")
    return tmp_path / "small.dic"
