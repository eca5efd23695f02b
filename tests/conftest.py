import gc
import os
import shlex
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import bluffsolve as bs
from bluffsolve import cli

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# A background job inherits an ignored SIGINT, under which a test of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["BLUFFSOLVE_CACHE_MB"] = "0"  # so that a test solves what it asks about
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # in the workers, which already fill the cores
gc.set_threshold(50_000)  # as the command line does


@pytest.fixture(scope="session")
def real_battle(tmp_path_factory, worker_id):
    """The real deck with unlimited wars, solved roughly. The first worker saves it for the rest.

    Runs of the same code may share it too, in the folder that TEST_SOLUTIONS names.
    """
    own = tmp_path_factory.getbasetemp()
    folder = os.environ.get("TEST_SOLUTIONS", own if worker_id == "master" else own.parent)
    if (path := Path(folder, "real_battle.bluff")).exists():
        return bs.load_solution(path)
    solution = bs.solve(bs.load_game("bidding_war", battles=1), tol=0.03)
    solution.save(path)
    return solution


@pytest.fixture(scope="session")
def kuhn():
    return bs.load_game("openspiel:kuhn_poker")


@pytest.fixture(scope="session")
def leduc():
    return bs.load_game("openspiel:leduc_poker")


@pytest.fixture
def few_habits(monkeypatch):
    """An auction's summary from a tenth of the games, where its precision is not the point."""
    monkeypatch.setattr("bluffsolve.analysis.families.auction.summary._CARDS_PLAYED", 1200)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path, few_habits):
    monkeypatch.chdir(tmp_path)

    def command(line):
        monkeypatch.setattr(sys, "argv", ["bluffsolve", *shlex.split(line)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, *capsys.readouterr()

    return command
