import os

import pytest

from testing.kill_recovery import (
    SERVICE_WORKLOADS,
    create_fixture_project,
    kill_process_and_verify_data,
)


@pytest.mark.skipif(os.name != "posix", reason="kills a process group")
@pytest.mark.parametrize("job", SERVICE_WORKLOADS)
def test_sigkill_causes_no_data_loss_or_partial_write(tmp_path, job):
    create_fixture_project(tmp_path)
    assert (
        sum(kill_process_and_verify_data(tmp_path, job, iteration) for iteration in range(3)) >= 3
    )
