import signal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from support.random_trees import best_value
from support.toys import Toy, bidding_war, matrix, move, pay

import bluffsolve as bs
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solving import solve as solving
from bluffsolve.solver.extensive import lp
from bluffsolve.solver.extensive.cfr import VARIANTS, Cfr
from bluffsolve.solver.extensive.correlated import measure_play
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime.budget import Budget, Watcher

LEDUC_VALUE = -0.0856064
SIX = [1, 1, 2, 2, 3, 3]


def test_published_values(kuhn, leduc):
    assert bs.solve(kuhn, "lp").value == pytest.approx((-1 / 18, 1 / 18), abs=1e-12)
    solution = bs.solve(leduc)
    assert solution.value[0] == pytest.approx(LEDUC_VALUE, abs=1e-7)
    assert (solution.method, solution.quality, solution.converged) == ("lp", "exact", True)


@pytest.mark.parametrize(
    ("method", "tol"),
    [("cfr", 0.02), *((name, 1e-3) for name in VARIANTS if name != "cfr"), ("mccfr", 0.1)],
)
def test_every_iterative_method_brackets_leduc(leduc, method, tol):
    solution = bs.solve(leduc, method, tol=tol)
    low, high = solution.bounds
    assert low < LEDUC_VALUE < high
    assert high - low == pytest.approx(solution.nash_conv)
    assert abs(solution.value[0] - LEDUC_VALUE) <= solution.error <= solution.nash_conv <= tol
    assert (solution.method, solution.quality, solution.converged) == (method, "bounded", True)
    for strategy in solution.profile():
        rows = [list(row.values()) for row in strategy.values()]
        assert all(min(row) >= 0 and sum(row) == pytest.approx(1, abs=1e-12) for row in rows)


@given(
    st.integers(1, 5).flatmap(
        lambda n: st.lists(
            st.lists(st.integers(-3, 3), min_size=n, max_size=n), min_size=1, max_size=5
        )
    )
)
def test_matrix_games_agree_with_a_plain_lp(rows):
    payoffs = np.array(rows) + 4.0
    plain = linprog(np.ones(len(rows)), A_ub=-payoffs.T, b_ub=-np.ones(len(rows[0])))
    assert bs.solve(matrix(rows), "lp").value[0] == pytest.approx(1 / plain.fun - 4, abs=1e-9)


@pytest.mark.parametrize(
    "params",
    [
        {"battles": 1, "max_bids": 2},
        {"battles": 2, "max_bids": 1, "payoff": "win"},
        {"battles": 2, "max_bids": 1, "continuous": True},
        {"battles": 1, "max_bids": 2, "draws": "independent"},
    ],
)
@pytest.mark.slow
def test_lp_and_cfr_agree_on_reductions_at_any_stake(params):
    value = bs.solve(bidding_war(deck=SIX, **params), "lp").value[0]
    for stake in (1e-10, 1e16):
        game = bidding_war(deck=SIX, stake=stake, **params)
        exact, close = bs.solve(game, "lp"), bs.solve(game, "dcfr", tol=1e-4 * stake)
        assert exact.quality == "exact"
        assert close.converged
        assert exact.value[0] / stake == pytest.approx(value, abs=1e-9)
        assert close.value[0] / stake == pytest.approx(value, abs=1e-4)


def test_three_players_get_a_nash_conv_and_no_bounds():
    game = bidding_war(deck=[1, 2, 3] * 3, players=3, battles=1, max_bids=1)
    solution = bs.solve(game, "dcfr", tol=0.01)
    assert (solution.bounds, solution.error, solution.converged) == (None, None, True)
    assert sum(solution.value) == pytest.approx(0, abs=1e-9)
    profile, root = solution.profile(), game.new_initial_state()

    def played(state):
        if (seat := state.current_player()) == bs.TERMINAL:
            return np.array(state.returns())
        if seat == bs.CHANCE:
            return sum(p * played(state.child(card)) for card, p in state.chance_outcomes())
        mix = profile[seat][state.information_state_string(seat)]
        return sum(p * played(state.child(action)) for action, p in mix.items() if p)

    gains = [best_value([(root, 1.0)], seat, profile) for seat in range(3)] - played(root)
    assert solution.nash_conv > 1e-4
    assert solution.nash_conv == pytest.approx(gains.sum(), rel=1e-8)


@pytest.mark.parametrize("method", ["auto", "mccfr"])
def test_one_player(method):
    game = Toy(move(0, "a", x=pay(1), y=move(0, "b", x=pay(0), y=pay(3))), players=1)
    assert bs.solve(game, method, tol=1e-4).value[0] == pytest.approx(3, abs=1e-4)


def test_the_lp_refuses_a_sum_that_varies():
    game = bs.load_game("openspiel:matrix_pd")
    with pytest.raises(bs.BluffsolveError, match="constant sum"):
        bs.solve(game, "lp")
    assert bs.solve(game).value == pytest.approx((1, 1), abs=1e-3)


def test_a_timed_out_lp_is_no_answer(leduc):
    with pytest.raises(bs.BluffsolveError, match="did not finish"):
        bs.solve(leduc, "lp", max_seconds=1e-9)


def test_a_failed_lp_is_no_answer_and_auto_falls_back(leduc, monkeypatch):
    monkeypatch.setitem(lp._OPTIONS, "simplex_iteration_limit", 3)
    with pytest.raises(bs.BluffsolveError, match="LP failed"):
        bs.solve(leduc, "lp")
    solution = bs.solve(leduc)
    assert solution.method == "sapdcfr-mild"
    assert (solution.quality, solution.converged) == ("bounded", True)


def test_auto_picks_by_size_and_tolerance(kuhn, leduc):
    assert bs.solve(kuhn, tol=0.01).method == "lp"
    assert bs.solve(leduc, tol=0.01).method == "sapdcfr-mild"
    assert bs.solve(leduc, tol=0).method == "lp"


def test_max_seconds_stops_with_a_true_bound(leduc):
    solution = bs.solve(leduc, "cfr", tol=1e-12, max_seconds=0.05)
    assert not solution.converged
    assert solution.bounds[0] < LEDUC_VALUE < solution.bounds[1]


class CtrlC(Watcher):
    """Presses Ctrl-C once, when a stage reports a gap."""

    def __init__(self, stage):
        self.stage = stage

    def progress(self, stage, done, gap):
        if gap is not None and stage == self.stage:
            self.stage = None
            signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(
    ("name", "params", "method", "stage"),
    [
        ("openspiel:leduc_poker", {}, "cfr", "cfr"),
        ("openspiel:leduc_poker", {}, "auto", "linear programme"),
        ("bidding_war", {"battles": 1}, "auto", "wars"),
    ],
)
def test_ctrl_c_returns_the_best_so_far(name, params, method, stage):
    game, request = bs.load_game(name, **params), Request.read(method, tol=0)
    solution = solving.solve(game, request, CtrlC(stage))
    assert (solution.converged, solution.quality) == (False, "bounded")
    assert solution.bounds[0] < solution.bounds[1]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_sampling_follows_its_seed(kuhn):
    first, again, other = (bs.solve(kuhn, "mccfr", tol=0.01, seed=s).profile() for s in (1, 1, 2))
    assert first == again != other


def test_continuing_leaves_the_first_solution_alone(leduc):
    rough = bs.solve(leduc, "dcfr", tol=0.1)
    before = rough.profile()
    assert bs.solve(rough, tol=1e-3).nash_conv <= 1e-3 < rough.nash_conv
    assert bs.solve(rough, "lp").quality == "exact"
    assert bs.solve(rough, "mccfr", tol=1e-6, max_seconds=1e-9).nash_conv <= rough.nash_conv + 1e-12
    assert rough.profile() == before
    assert bs.solve(rough, tol=0.5).profile() == before


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "dcrf"}, "Did you mean 'dcfr'"),
        ({"tol": -1}, "tol must be"),
        ({"tol": float("nan")}, "tol must be"),
        ({"max_seconds": 0}, "max_seconds must be"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_options(kuhn, options, words):
    with pytest.raises(bs.BluffsolveError, match=words):
        bs.solve(kuhn, **options)


def test_a_name_is_not_a_game():
    with pytest.raises(bs.BluffsolveError, match="load_game"):
        bs.solve("bidding_war")
    with pytest.raises(bs.BluffsolveError, match="number of players"):
        bs.solve(Toy(pay(), players=0))


def test_where_cfr_cycles_it_says_so_and_measures_the_correlated_equilibrium(tmp_path):
    """In Shapley's game (1964), learning circles the one Nash equilibrium for ever."""

    def reply(row):
        paid = {f"c{c}": pay((1 + row) * (c == row), 1 * (c == (row + 1) % 3)) for c in range(3)}
        return move(1, "", **paid)

    game = Toy(move(0, "", **{f"r{row}": reply(row) for row in range(3)}))
    bs.solve(game, max_seconds=0.01)  # loads the kernels
    solution = bs.solve(game, max_seconds=1)
    assert (solution.converged, solution.cycles) == (False, True)
    assert solution.cce_gap < solution.nash_conv / 5
    assert "CFR cycles" in str(solution)
    solution.save(tmp_path / "shapley")
    assert bs.load_solution(tmp_path / "shapley", game=game).to_dict() == solution.to_dict()


def test_the_correlated_gap_agrees_with_brute_force():
    payoffs = np.random.default_rng(3).normal(size=(3, 3, 2))

    def reply(row):
        return move(1, "", **{f"c{c}": pay(*payoffs[row, c]) for c in range(3)})

    form = compile_game(Toy(move(0, "", **{f"r{row}": reply(row) for row in range(3)}))).form
    learner, joint = Cfr(form, "cfr"), np.zeros((3, 3))
    found = measure_play(form, Cfr(form, "cfr"), Budget(max_seconds=0))
    for _ in range(16):
        learner.step(1)
        joint += np.outer(*learner.current()[2:].reshape(2, 3)) / 16
    best = (payoffs[..., 0] @ joint.sum(0)).max(), (joint.sum(1) @ payoffs[..., 1]).max()
    gains = np.maximum(best - np.einsum("rc,rcp->p", joint, payoffs), 0)
    assert found.gap == pytest.approx(gains.sum())
    assert found.gap > 0
