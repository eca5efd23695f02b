"""The method `selfplay` and `measure`, as a user meets them."""

import json
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from distributed import Client, LocalCluster
from open_spiel.python.algorithms import exploitability
from support.paths import ROOT

import bluffsolve as bs
from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.io.archive import read_archive, write_archive
from bluffsolve.analysis.learning import method
from bluffsolve.analysis.sweeps.executors import Processes

DICE = "openspiel:liars_dice(numdice=2)"


@pytest.fixture(scope="module")
def learned(kuhn):
    return bs.solve(kuhn, "selfplay", max_iterations=100)


@pytest.fixture(scope="module")
def uncertified(kuhn):
    """Kuhn poker, taken for a game that has no tree."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(method, "MAX_HISTORIES", 0)
        return bs.solve(kuhn, "selfplay", max_iterations=16, trainings=2)


def test_a_small_game_gets_the_nash_conv_that_openspiel_finds(learned, kuhn):
    theirs = exploitability.nash_conv(kuhn.native, bs.openspiel_policy(learned))
    assert (learned.method, learned.quality) == ("selfplay", "bounded")
    assert learned.nash_conv == pytest.approx(theirs)
    assert learned.nash_conv < 0.2 * 11 / 12  # of uniform play. Seeds give 15% to 16%.
    assert bs.measure(learned) is learned


def test_a_saved_training_opens_and_goes_on(learned, uncertified, tmp_path):
    for solution in (learned, uncertified):
        solution.save(tmp_path / "kuhn")
        opened = bs.load_solution(tmp_path / "kuhn")
        assert opened.to_dict() == solution.to_dict()
        said = {"history": "1b", "max_iterations": 4}
        assert opened.recommend(**said).to_dict() == solution.recommend(**said).to_dict()
        done = solution.policy.agent().training.iterations
        assert bs.solve(opened, max_iterations=2).policy.agent().training.iterations == done + 2


def test_tol_stops_a_training_that_has_a_tree(kuhn):
    solution = bs.solve(kuhn, "selfplay", tol=0.4, max_iterations=500)
    assert solution.converged
    assert solution.policy.agent().training.iterations < 100


def test_advice_without_a_tree_agrees_with_the_tree(uncertified):
    """Seat 1 holds the queen and faces a bet. A call wins 2 from the jack, or else loses 2."""
    bets = [uncertified.profile()[0][card][1] for card in "02"]
    jack, king = (0.95 * bet + 0.025 for bet in bets)  # a rival's moves are taken to stray a little
    advice = uncertified.recommend(history="1b", max_iterations=100)
    assert advice.beliefs["0b"] == pytest.approx(jack / (jack + king), abs=0.08)
    fold, call = advice.actions
    assert fold.ev == -1
    assert call.ev == pytest.approx(4 * advice.beliefs["0b"] - 2, abs=2 * advice.error)
    assert call.probability == pytest.approx(uncertified.profile()[1]["1b"][1], abs=1e-6)
    assert advice.accuracy.gain_games == uncertified.accuracy.gain_games == 500
    with pytest.raises(bs.BluffsolveError, match="found no decision"):
        uncertified.recommend(history="7b")


def test_advice_says_where_independent_trainings_disagree(uncertified):
    policy, said = uncertified.policy, {"history": "2b", "max_iterations": 4}
    assert "disagree" not in (uncertified.recommend(**said).note or "")
    *inner, (weights, biases) = policy.agent().peers[0]
    contrary = type(policy)(policy.agent()._replace(peers=[[*inner, (-weights, -biases)]]))
    note = replace(uncertified, policy=contrary).recommend(**said).note
    assert "Of 1 others, 1 would mostly play otherwise: Pass" in note


@pytest.mark.slow
def test_measure_finds_the_gains_from_a_policy_with_no_network(kuhn):
    exact = bs.solve(kuhn, "cfr", max_iterations=2)
    found = bs.measure(replace(exact, accuracy=Accuracy(basis="a test")), games=15_000).accuracy
    assert found.gain_games == 15_000
    assert sum(exact.accuracy.gain_found) > 2 * found.gain_margin
    assert found.gain_found == pytest.approx(exact.accuracy.gain_found, abs=found.gain_margin)


@pytest.mark.parametrize(
    ("name", "change"),
    [("policy_1", lambda a: a[:-1]), ("critic_0", lambda a: a * np.nan), ("peer0_3", np.transpose)],
)
def test_a_network_that_does_not_fit_is_refused(uncertified, tmp_path, name, change):
    uncertified.save(path := tmp_path / "kuhn")
    header, arrays = read_archive(path)
    write_archive(path, header, arrays | {name: change(arrays[name])})
    with pytest.raises(bs.BluffsolveError, match="damaged"):
        bs.load_solution(path)


@pytest.mark.parametrize("name", ["cabernet", "felix", "hashed"])
def test_a_released_network_still_plays_as_it_did(name):
    """Its weights mean something only under the features that they were trained on."""
    solution = bs.load_solution(ROOT / f"tests/saved/v1-networks-{name}.bluff")
    recorded = json.loads((ROOT / "tests/saved/v1-networks.json").read_text())[name]
    for seat, history, mix, values in recorded:
        found = solution.recommend(seat=seat, history=history, max_iterations=8)
        assert [entry.probability for entry in found.actions] == pytest.approx(mix, abs=1e-3)
        assert [entry.ev for entry in found.actions] == pytest.approx(
            values, abs=3 * found.error + 1e-3
        )


@pytest.mark.slow
def test_a_game_too_large_for_a_tree_is_pointed_to_selfplay(run):
    code, _, err = run(f"solve '{DICE}'")
    assert (code, "The method 'selfplay' learns" in " ".join(err.split())) == (2, True)
    assert run(f"solve '{DICE}' --method selfplay --max-iterations 1 --out dice.bluff")[0] == 0
    assert "Play " in run("advise dice.bluff -s history='23 1-3 2-2' --max-iterations 1")[1]
    measured = json.loads(run("measure dice.bluff --games 500 --json")[1])["accuracy"]
    assert (len(measured["gain_found"]), measured["gain_games"]) == (2, 500)
    assert "Only self-play takes" in run("solve openspiel:kuhn_poker --trainings 2")[2]


@pytest.mark.slow
def test_an_executor_changes_no_result():
    game, limits = bs.load_game("felix", rounds=2), {"max_iterations": 16, "trainings": 2}
    alone = bs.solve(game, "selfplay", **limits)
    with (
        Processes(1) as pool,
        LocalCluster(n_workers=1, dashboard_address=None, silence_logs=50) as cluster,
        Client(cluster) as client,
    ):
        for executor in (pool, client.get_executor()):
            spread = bs.solve(game, "selfplay", executor=executor, **limits)
            assert spread.accuracy.gain_found == pytest.approx(alone.accuracy.gain_found, abs=0.05)
            assert spread.policy.agent().peers[0][0][0] == pytest.approx(
                alone.policy.agent().peers[0][0][0], abs=1e-2
            )


@pytest.mark.slow
def test_a_killed_training_goes_on_from_its_checkpoint(tmp_path):
    game, path = bs.load_game("felix", rounds=2), tmp_path / "felix.bluff"
    code = (
        "import sys, bluffsolve as bs, bluffsolve.analysis.checkpoints as m\n"
        "m.SECONDS = 0.1\n"
        "bs.solve(bs.load_game('felix', rounds=2), max_seconds=300, checkpoint=sys.argv[1])"
    )
    with subprocess.Popen([sys.executable, "-c", code, path]) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    done = bs.load_solution(path).policy.agent().training.iterations
    resumed = bs.solve(game, max_iterations=done + 3, checkpoint=path)
    assert resumed.policy.agent().training.iterations == done + 3 > 3
    assert bs.solve(game, max_seconds=1e-3, checkpoint=path).accuracy == resumed.accuracy
