"""A solution of the public tree: how it is chosen, asked, saved and continued."""

import json

import numpy as np
import pytest
from liars_dice import LiarsDice
from support.paths import SAVED
from support.public_games import SuitedPoker

import bluffsolve as bs
from bluffsolve.analysis.io.archive import read_archive, write_archive
from bluffsolve.analysis.opponents.subgames import subgame_of
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solving.planning import choose_plan, task_for
from bluffsolve.analysis.tree.policy import TreePolicy
from bluffsolve.games.errors import FileError, SituationError, TooLargeError
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.engine import Answer

TINY = bs.load_game("felix", preset="tiny")
ONE_ROUND = "cabernet -p players=2 -p rounds=1"


def on_a_tree(tree, profile):
    found = certify(tree.form, profile)
    return TreePolicy(tree, Answer(profile=profile, expected=profile, certificate=found, method=""))


@pytest.mark.parametrize(
    ("game", "limits", "name"),
    [
        (LiarsDice((1, 1), 3), {}, "lp"),
        (LiarsDice((1, 1), 8), {}, "public"),
        (LiarsDice((1, 1), 8), {"tol": 0}, "sapdcfr"),
        (bs.load_game("openspiel:liars_dice(numdice=1,dice_sides=9)"), {}, "public"),
        (bs.load_game("cabernet", players=2, rounds=1), {}, "public"),
        (bs.load_game("cabernet", players=2, rounds=2), {}, "estimate"),
        (bs.load_game("cabernet", preset="duel", rounds=3), {"max_seconds": 5}, "estimate"),
    ],
    ids=str,
)
def test_auto_takes_it_where_it_wins(game, limits, name):
    assert choose_plan(task_for(game, Request(**limits))).name == name


@pytest.mark.parametrize(
    "game",
    [
        bs.load_game("cabernet", preset="tiny"),
        bs.load_game("felix", preset="trio", rounds=1),
        LiarsDice((1, 1), 3),
        SuitedPoker(),
        bs.load_game("openspiel:leduc_poker"),
    ],
    ids=str,
)
def test_advice_is_what_the_ordinary_tree_says_of_the_same_strategy(game):
    solution = bs.solve(game, "public", max_iterations=6)
    tree, profile, *_ = solution.policy.tabulated()
    whole = on_a_tree(tree, profile)
    compared = 0
    for infoset in np.random.default_rng(0).permutation(len(tree.keys))[:60]:
        place = int(tree.seats[infoset]), tree.keys[infoset]
        ours, theirs = (policy.decide_at(*place) for policy in (solution.policy, whole))
        assert (list(ours.actions), ours.labels) == (list(theirs.actions), theirs.labels)
        assert ours.probabilities == pytest.approx(theirs.probabilities)
        assert ours.likelihoods == pytest.approx(theirs.likelihoods)
        if "never makes" not in " ".join(theirs.notes):
            compared += 1
            assert ours.values == pytest.approx(theirs.values, abs=1e-6)
            if game.name not in ("liars_dice", "suited poker"):  # theirs are about holdings
                assert ours.beliefs == pytest.approx(theirs.beliefs, abs=1e-6)
    assert compared > 10


def test_after_an_own_slip_it_plays_a_best_reply():
    solution = bs.solve(LiarsDice((1, 1), 4), "public")
    advice = solution.recommend(seat=0, history="1 2x2 2x3")
    assert "would not have played your earlier moves" in advice.note
    assert sum(entry.probability * entry.ev_loss for entry in advice.actions) < 1e-3
    assert set(advice.beliefs) == {"(1,)", "(2,)", "(3,)", "(4,)"}
    with pytest.raises(SituationError, match="No decision"):
        solution.recommend(history="1 2x2 1x1")


@pytest.fixture(scope="module")
def too_large_to_list():
    return bs.solve(LiarsDice((2, 1), 5), max_iterations=60)


def test_a_position_is_a_subgame_with_the_solutions_beliefs(too_large_to_list):
    solution, at = too_large_to_list, {"seat": 0, "history": "22 1x2 2x4"}
    with pytest.raises(TooLargeError, match="Pick a position"):
        bs.bluffing(solution, 0)
    with pytest.raises(TooLargeError, match="Pick a later position"):
        bs.bluffing(solution, 0, at={"seat": 0, "history": "22"})
    on = subgame_of(solution, at)
    in_part = on_a_tree(on.tree, on.profile).decide_at(**at)
    assert in_part.values == pytest.approx(solution.policy.decide_at(**at).values, abs=1e-6)
    [unsafe] = bs.exploit(solution, lambda *_: "liar", 0, [2], at=at)
    assert unsafe.gain >= 0
    assert bs.score(solution, lambda *asked: asked[2][0], 0, at=at).loss > 0.01


def test_a_lock_is_answered_by_playouts(too_large_to_list):
    """Seat 1 calls every claim a lie, so a true claim always wins and a wild guess loses."""
    solution = too_large_to_list
    advice = bs.recommend(
        bs.lock(solution, lambda *_: "liar", seat=1), seat=0, history="22", max_iterations=20
    )
    values = {entry.action: entry.ev for entry in advice.actions}
    assert (advice.quality, values["2x2"], values["2x3"]) == ("estimated", 1, -1)


def test_a_file_continues_as_the_solution_does(tmp_path):
    rough = bs.solve(TINY, "public", max_iterations=20)
    rough.save(tmp_path / "it")
    loaded = bs.load_solution(tmp_path / "it")
    assert loaded.profile() == rough.profile()
    finer = [bs.solve(start, max_iterations=200) for start in (rough, loaded, rough)]
    assert len({solution.nash_conv for solution in finer}) == 1
    assert finer[0].policy.answer.iterations == 220
    assert finer[0].nash_conv < rough.nash_conv / 10


def test_a_checkpoint_resumes_and_its_work_counts(tmp_path, monkeypatch):
    monkeypatch.setattr("bluffsolve.analysis.checkpoints.SECONDS", 0)
    save, path = bs.Solution.save, tmp_path / "it"

    def save_and_die(solution, path):
        save(solution, path)
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(bs.Solution, "save", save_and_die)
        with pytest.raises(SystemExit):
            bs.solve(TINY, "public", max_iterations=50, checkpoint=path)
    assert 0 < bs.load_solution(path).policy.answer.iterations < 50
    resumed = bs.solve(TINY, "public", max_iterations=50, checkpoint=path)
    unbroken = bs.solve(TINY, "public", max_iterations=50)
    assert np.array_equal(resumed.policy.answer.memory, unbroken.policy.answer.memory)
    assert bs.load_solution(path).nash_conv == resumed.nash_conv


@pytest.mark.parametrize(
    "edit", [lambda a: a[::-1].copy(), lambda a: a[1:], lambda a: -a, lambda a: a.astype(np.uint16)]
)
def test_an_edited_profile_is_refused(edit, tmp_path):
    bs.solve(TINY, "public", max_iterations=20).save(path := tmp_path / "it")
    header, arrays = read_archive(path)
    write_archive(path, header, arrays | {"profile": edit(arrays["profile"])})
    with pytest.raises(FileError, match=r"does not fit|damaged"):
        bs.load_solution(path)


@pytest.mark.parametrize(
    ("name", "game"),
    [("cabernet", None), ("felix", None), ("found", None), ("keys", LiarsDice((2, 1), 3))],
)
def test_released_files_open_whole(name, game):
    """They hold no names, so they also pin the order in which a game is read and settled."""
    folder = SAVED / "own" if game else SAVED
    solution = bs.load_solution(folder / f"v1-public-{name}.bluff", game=game)
    assert bs.nash_conv(solution.game, solution.profile()) == pytest.approx(solution.nash_conv)
    assert bs.solve(solution, tol=solution.nash_conv / 5).converged


def test_the_command_line_plans_and_advises(run):
    plan = json.loads(run(f"solve {ONE_ROUND} --dry-run --json")[1])
    assert (plan["method"], plan["tol"]) == ("public", 0.002)
    asked = "-s removed=1 -s offer=10 -s backs=0-10,1-3 --json"
    advice = json.loads(run(f"advise {ONE_ROUND} {asked}")[1])
    assert (advice["quality"], set(advice["beliefs"])) == ("bounded", {"11", "12", "13"})
    assert "Only self-play" in run(f"solve {ONE_ROUND} --trainings 2")[2]
