"""How many threads a solver takes."""

import os
import subprocess
import sys

import pytest

from bluffsolve.solver.runtime.workers import cpu_count


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_a_process_pinned_to_one_core_takes_one_thread():
    code = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from bluffsolve.solver.runtime.workers import THREADS; print(THREADS)"
    )
    env = os.environ | {"BLUFFSOLVE_THREADS": ""}
    assert subprocess.check_output([sys.executable, "-c", code], env=env).strip() == b"1"


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "max 100000"}, 10**6),
        ({"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 10**6),
    ],
)
def test_a_containers_quota(tmp_path, files, limit):
    cores = cpu_count(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    assert cpu_count(tmp_path) == min(cores, limit)
