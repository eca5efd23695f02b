"""Workers and clusters that fail."""

import os
import signal
import subprocess
import sys
from concurrent.futures import wait
from contextlib import contextmanager, suppress

import psutil
import pytest

import bluffsolve as bs
from bluffsolve.analysis.sweeps.executors import executing

SCHEDULER = """
import time, distributed
cluster = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
print(cluster.scheduler_address, flush=True)
time.sleep(300)
"""
SWEEP = """
import os, sys, time
from bluffsolve.analysis.sweeps.executors import Processes
assert "loky" not in sys.modules
pool = Processes(1)
print(pool.submit(os.getpid).result(), flush=True)
pool.submit(time.sleep, 300).result()
"""


@contextmanager
def started(code):
    """Yield a Python process, and the first line that it prints."""
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        try:
            yield child, child.stdout.readline().strip()
        finally:
            child.kill()


def test_a_worker_ends_with_a_sweep_that_is_killed_and_not_yet_reaped():
    with started(SWEEP) as (sweep, pid):
        worker = psutil.Process(int(pid))
        sweep.kill()
        with suppress(psutil.NoSuchProcess):
            for _ in range(600):
                if psutil.wait_procs([worker], 0.1)[0] or worker.status() == psutil.STATUS_ZOMBIE:
                    return
            worker.kill()
            pytest.fail("The worker is still running.")


def test_a_cluster_with_no_workers_and_then_no_scheduler():
    with started(SCHEDULER) as (scheduler, address):
        with executing(address, None, patience=1) as cluster:
            [row] = bs.sweep("openspiel:kuhn_poker", executor=cluster)
        assert "has had no workers" in row["failure"]
        with executing(address, None) as cluster:
            future = cluster.submit(os.getpid)
            scheduler.kill()
            assert "stopped answering" in str(future.exception())
            assert "stopped answering" in str(cluster.submit(os.getpid).exception())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_scheduler_that_freezes():
    with started(SCHEDULER) as (scheduler, address), executing(address, None, 2) as cluster:
        scheduler.send_signal(signal.SIGSTOP)
        [future] = wait([cluster.submit(os.getpid)]).done
        assert "stopped answering" in str(future.exception())
