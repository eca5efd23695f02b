import shlex
import sys

import pytest
from hypothesis import settings

import bluffsolve as bs
from bluffsolve import cli

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_battle():
    """The real deck with unlimited wars, solved roughly."""
    return bs.solve(bs.load_game("bidding_war", battles=1), tol=0.03)


@pytest.fixture(scope="session")
def kuhn():
    return bs.load_game("openspiel:kuhn_poker")


@pytest.fixture(scope="session")
def leduc():
    return bs.load_game("openspiel:leduc_poker")


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def command(line):
        monkeypatch.setattr(sys, "argv", ["bluffsolve", *shlex.split(line)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, *capsys.readouterr()

    return command
