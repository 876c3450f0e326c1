import pytest

from testing.filter_fuzzing import READERS, find_failures


@pytest.mark.parametrize("format_name", READERS)
def test_mutated_files_parse_or_raise_user_error(shared_directory, tmp_path, format_name):
    assert (
        list(find_failures(shared_directory / "formats" / format_name, iter(range(15)), tmp_path))
        == []
    )
