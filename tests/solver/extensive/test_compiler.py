import pytest
from support.toys import Toy, bidding_war, chance, histories, matrix, move, pay

import bluffsolve as bs
from bluffsolve.solver.extensive.size import measure

WIN, LOSS = pay(1, -1), pay(-1, 1)


@pytest.mark.parametrize(
    ("root", "words"),
    [
        (
            move(0, "first", a=move(0, "then", x=WIN, y=LOSS), b=move(0, "then", x=LOSS, y=WIN)),
            r"history \['b'\]: the game lacks perfect recall.*'then'.*\['a'\]",
        ),
        (
            move(0, "lost", on=move(0, "lost", on=WIN, off=LOSS), off=LOSS),
            r"history \['on'\]: the game lacks perfect recall",
        ),
        (
            move(0, "first", a=WIN, b=chance((0.5, WIN), (0.4, LOSS))),
            r"history \['b'\]: the chance probabilities \[0.5, 0.4\] add up to 0.9",
        ),
        (chance((1.5, WIN), (-0.5, LOSS)), "non-negative"),
        (chance((float("nan"), WIN), (1, LOSS)), "non-negative"),
        (
            chance((0.5, move(0, "same", a=WIN, b=LOSS)), (0.5, move(0, "same", a=WIN))),
            r"history \[1\]: the infoset 'same' has the actions \['a'\] here.*history \[0\]",
        ),
        (move(0, "first", a=WIN, b=move(1, "stuck")), r"history \['b'\]: seat 1 has the actions"),
        (move(0, "first", a=WIN, b=pay(1)), r"history \['b'\]: 1 payoffs for 2 players"),
        (move(0, "first", a=WIN, b=pay(float("nan"), 0)), r"history \['b'\].*finite"),
        (move(5, "first", a=WIN), "5 is to act"),
    ],
)
def test_broken_rules_are_named_with_their_history(root, words):
    with pytest.raises(bs.BluffsolveError, match=words):
        bs.solve(Toy(root), "cfr")


@pytest.mark.parametrize("method", ["lp", "dcfr", "mccfr"])
def test_a_chance_branch_of_probability_zero(method):
    game = Toy(chance((0, move(1, "never", a=WIN, b=LOSS)), (1, move(0, "now", a=LOSS, b=WIN))))
    solution = bs.solve(game, method, tol=1e-4)
    assert solution.value[0] == pytest.approx(1, abs=1e-4)
    assert sum(solution.profile()[1]["never"].values()) == pytest.approx(1)
    with pytest.raises(bs.BluffsolveError, match="Chance never leads"):
        solution.recommend(history="never")


@pytest.mark.parametrize("method", ["lp", "cfr+"])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_a_constant_sum_game(method, offset):
    # For [[a, b], [c, d]] with no saddle point, the value is (ad - bc) / (a + d - b - c) = 17 / 7.
    game = matrix([[5 + offset, 2 + offset], [-1 + offset, 3 + offset]], total=10)
    solution = bs.solve(game, method, tol=1e-5)
    assert solution.value == pytest.approx((offset + 17 / 7, 10 - offset - 17 / 7), abs=1e-5, rel=0)
    assert solution.bounds[0] - 1e-9 <= offset + 17 / 7 <= solution.bounds[1] + 1e-9


@pytest.mark.parametrize("method", ["auto", "lp", "cfr", "mccfr"])
@pytest.mark.parametrize("root", [WIN, chance((1, WIN)), move(1, "only", a=WIN)])
def test_a_game_with_no_choice(root, method):
    solution = bs.solve(Toy(root), method)
    assert (solution.value, solution.quality) == ((1, -1), "exact")


def test_size_is_counted_or_sampled(kuhn):
    assert (measure(kuhn).histories, measure(kuhn).exact) == (58, True)
    game = bidding_war(deck=[1, 1, 2, 2, 3, 3], battles=1, max_bids=3)
    counted = sum(1 for _ in histories(game.new_initial_state()))
    assert not measure(game).exact
    assert measure(game).histories == pytest.approx(counted, rel=0.4)


def test_an_endless_game_is_refused():
    branches = {}
    branches["again"] = (0, "round", branches)
    with pytest.raises(bs.BluffsolveError, match="more than 2,000 moves"):
        bs.solve(Toy(branches["again"]))


@pytest.mark.parametrize(
    ("params", "method", "words"),
    [
        ({"continuous": True, "battles": 9}, "dcfr", "battles=1"),
        ({"stack": 13}, "mccfr", "Use the method 'auto'"),
        ({"stack": 53, "draws": "independent"}, "auto", "may have 52 cards"),
        ({"battles": 1, "players": 7}, "auto", "Ask `advise`"),
        ({"battles": 1, "players": 3}, "lp", "two-player games only"),
        ({"battles": 1}, "lp", "too large for the method 'lp'"),
        ({"battles": 1}, "mccfr", "Use the method 'auto'"),
        ({"battles": 1, "deck": list(range(1, 41))}, "auto", "15 different values"),
    ],
)
def test_a_game_too_large_is_refused_with_a_way_out(params, method, words):
    with pytest.raises(bs.BluffsolveError, match=words):
        bs.solve(bidding_war(**params), method)
