"""The strategies that ship for the rulebooks' tables."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import bluffsolve as bs
from bluffsolve.analysis.families.auction import shipped
from bluffsolve.analysis.io.archive import read_archive, write_archive
from bluffsolve.solver.auction.layout import ROUND
from bluffsolve.solver.auction.options import OFFERS
from bluffsolve.solver.auction.styles import bid_plainly
from bluffsolve.solver.learning.matches import play_alike, play_games, visit

TABLES = [(name, players) for name in ("cabernet", "felix") for players in range(2, 6)]
FELIX = {"removed": 8, "offer": 15, "shown": 3, "bids": 2, "max_iterations": 4}


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_each_is_stamped_with_what_it_does(name, players):
    solution, rng = bs.solve(bs.load_game(name, players=players)), np.random.default_rng(1)
    assert (solution.quality, len(solution.accuracy.gain_found)) == ("estimated", players)
    assert solution.accuracy.gain_games >= 20_000
    assert solution.policy.agent().peers
    simulator, actor, *_ = solution.policy.agent()
    value = play_alike(simulator, actor, 600, rng).payoffs.mean(0)
    assert value == pytest.approx(solution.value, abs=0.15)
    assert visit(simulator, partial(bid_plainly, simulator.spec, 0.8), actor, 150, rng).mean() < 0


@pytest.mark.parametrize("seat", range(3))
def test_cabernet_first_offers_each_bottle_of_a_rich_back_and_none_gains_much(seat):
    """A strategy that never opens with its 10 is trusted not to, and may lose to one who does."""
    solution, rng = bs.solve(bs.load_game("cabernet")), np.random.default_rng(0)
    simulator, actor, *_ = solution.policy.agent()

    def opens_with(option, turns):
        mix, first = actor(turns), (turns.states[:, ROUND] == 0) & (turns.prior[:, option] > 0)
        mix[first] = np.arange(simulator.options) == option
        return mix

    seating = np.tile(np.arange(3) == seat, (5000, 1)).astype(np.int64)
    advice = solution.recommend(removed=1, seat=seat, max_iterations=1)
    mix = {entry.action: entry.probability for entry in advice.actions}
    for bottle in ("0(0-10)", "7(0-10)", "10(0-10)"):
        assert mix[bottle] > 0.02
        visitor = partial(opens_with, OFFERS + solution.game.rules.names.index(bottle))
        payoffs = play_games(simulator, [actor, visitor], seating, rng).payoffs
        assert payoffs[:, seat].mean() < solution.value[seat] + 0.05  # four standard errors


@pytest.mark.slow
def test_more_training_of_the_shipped_cabernet_stays_anchored(tmp_path):
    bs.solve(bs.solve(bs.load_game("cabernet")), max_iterations=1).save(tmp_path / "more")
    assert bs.load_solution(tmp_path / "more").policy.agent().training.is_anchored


def test_they_are_small():
    assert sum(path.stat().st_size for path in shipped.FOLDER.iterdir()) < 10e6


@pytest.mark.parametrize(
    "said", [FELIX, {"hand": "3,5", "offer": 8, "mice": "20,3,9,30", "shown": 3, "bids": 2}]
)
def test_the_mix_is_the_same_for_every_seed(said):
    game, said = bs.load_game("felix"), said | {"max_iterations": 4}
    first, second = (bs.recommend(game, **said, seed=seed) for seed in (1, 2))
    assert [e.probability for e in first.actions] == [e.probability for e in second.actions]
    assert [e.ev for e in first.actions] != [e.ev for e in second.actions]
    assert first.accuracy.gain_found == bs.solve(game).accuracy.gain_found


def test_advice_imports_no_training_library():
    code = (
        "import sys, bluffsolve as bs\n"
        "bs.recommend(bs.load_game('cabernet'), adapt=True, max_iterations=1)\n"
        "print({'jax', 'optax'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_other_rules_train_on_from_the_shipped_strategy_and_say_so():
    advice = bs.recommend(bs.load_game("felix", mice=10), **FELIX)
    assert "trained from one for other rules" in advice.basis
    assert advice.accuracy.gain_found is None


def test_a_file_with_another_stamp_is_not_used(tmp_path, monkeypatch):
    game = bs.load_game("felix")
    header, arrays = read_archive(shipped.path_of(game))
    monkeypatch.setattr(shipped, "FOLDER", tmp_path)
    write_archive(shipped.path_of(game), header | {"params": {"mice": 14}}, arrays)
    with pytest.raises(bs.BluffsolveError, match="solves"):
        bs.solve(game)


def test_adaptive_advice_reads_a_plain_bidder():
    """Seat 1 creeps up by ones to all that the row seems to be worth."""
    game = bs.load_game("felix", players=2)
    bids = " ".join(f"bid:{bid}" for bid in range(1, 15))
    history = f"hand:-8,-5,0,3,5,8,11,15,big_dog offer:-8 show:15 {bids}"
    advice = bs.recommend(game, history=history, adapt=True, max_iterations=4)
    assert "exploitable" in advice.note
    assert "seat 1 bids plainly" in advice.note
    assert advice.accuracy.gain_found is None
