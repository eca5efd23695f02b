"""The cache of solved games, through the commands that use it."""

import os
import subprocess
import sys

import pytest

import bluffsolve as bs
from bluffsolve.analysis.solving import adviser, cache
from bluffsolve.games.bidding_war import BiddingWar

GAME = "bidding_war -p deck=1,1,2,2,3,3,4,4 -p max_bids=2"
BATTLE = f"advise {GAME} -p battles=1 -s card=3 --json"


@pytest.fixture(autouse=True)
def solves(monkeypatch, tmp_path):
    """Give a test an empty cache that keeps even a quick solve, and list the solves."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv(cache.LIMIT_VARIABLE)
    monkeypatch.setattr(cache, "_WORTH_KEEPING", 0.0)
    assert cache.folder().is_relative_to(tmp_path)
    plans, follow = [], adviser.follow
    monkeypatch.setattr(adviser, "follow", lambda *args: plans.append(args[0]) or follow(*args))
    return plans


@pytest.mark.parametrize(
    "question",
    [
        BATTLE,
        f"advise {GAME} -p draws=independent -p stack=9 -s card=3 --json",
        "advise felix -p preset=tiny -s history=hand:4,big_dog -s seat=0 --json",
        f"match {GAME} -p battles=1 equilibrium random --deals 5 --json",
    ],
)
def test_a_second_question_solves_nothing_and_gets_the_same_answer(run, solves, question):
    first, second = run(question)[:2], run(question)[:2]
    assert (first[0], len(solves)) == (0, 1)
    assert second == first == run(f"{question} --no-cache")[:2]
    assert len(solves) == 2


def test_other_rules_limits_or_code_are_solved_again(run, solves, monkeypatch):
    for more in ("", "-p stake=2", "--tol 0.1", "--max-iterations 5", "--max-seconds 5"):
        run(f"{BATTLE} {more}")
    monkeypatch.setattr(BiddingWar, "rules_version", 99)
    run(BATTLE)
    monkeypatch.setattr(cache, "_code_hash", lambda: "upgraded")
    run(BATTLE)
    assert len(solves) == len(cache.entries()) == 7


def test_what_is_not_kept(run, monkeypatch):
    assert run(f"{BATTLE} --no-cache")[0] == 0
    assert run(f"solve {GAME} -p battles=1")[0] == 0
    assert run("advise openspiel:kuhn_poker -s history=0")[0] == 0
    bs.recommend(bs.load_game("felix", preset="tiny"), history="hand:4,big_dog", seat=0)
    with monkeypatch.context() as patch:
        patch.setenv(cache.LIMIT_VARIABLE, "0")
        assert run(BATTLE)[0] == 0
    follow = adviser.follow
    monkeypatch.setattr(adviser, "follow", lambda plan, b: (follow(plan, b), b.interrupt())[0])
    assert run(BATTLE)[0] == 0
    assert not cache.entries()


def test_a_damaged_entry_is_solved_again_and_replaced(run, solves):
    fresh = run(BATTLE)[:2]
    [entry] = cache.entries()
    entry.path.write_bytes(entry.path.read_bytes()[:-40])
    assert "damaged" in run("cache")[1]
    assert run(BATTLE)[:2] == run(BATTLE)[:2] == fresh
    assert len(solves) == 2


def test_a_folder_that_cannot_be_made_costs_only_the_solve(run, tmp_path):
    (tmp_path / "bluffsolve").write_text("a file in the way")
    assert run(BATTLE)[:2] == run(f"{BATTLE} --no-cache")[:2]
    assert "0.0 MB" in run("cache")[1]


def test_the_limit_removes_what_was_used_longest_ago(run, monkeypatch):
    paths = []
    for stake in (1, 2):
        run(f"{BATTLE} -p stake={stake}")
        paths.append((entry := cache.entries()[0]).path)
        os.utime(entry.path, (stake, stake))
    run(f"{BATTLE} -p stake=1")
    monkeypatch.setattr(cache, "byte_limit", lambda: int(2.5 * entry.bytes))
    run(f"{BATTLE} -p stake=3")
    assert [path.exists() for path in paths] == [True, False]
    monkeypatch.setattr(bs.Solution, "save", lambda _, to: to.write_bytes(bytes(3 * entry.bytes)))
    run(f"{BATTLE} -p stake=4")
    assert len(cache.entries()) == 2


def test_it_is_listed_and_cleared(run, monkeypatch):
    run(BATTLE)
    (cache.folder() / ".bluffsolve-0.part").write_text("left by a kill")
    assert "battles=1" in run("cache")[1]
    assert run("cache --clear")[0] == 0
    assert not list(cache.folder().iterdir())
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "lots")
    assert "BLUFFSOLVE_CACHE_MB must be a whole number" in run(BATTLE)[2]


@pytest.mark.slow
def test_two_processes_fill_it_at_once(run, solves):
    question = "advise bidding_war -p stack=4 -p draws=independent -s card=7 --max-iterations 3"
    script = (
        "from bluffsolve.analysis.solving import cache; cache._WORTH_KEEPING = 0; "
        "from bluffsolve import cli; cli.main()"
    )
    command = [sys.executable, "-c", script, *question.split()]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert {process.communicate()[0] for process in both} == {run(question)[1]}
    assert (len(cache.entries()), len(solves)) == (1, 0)
