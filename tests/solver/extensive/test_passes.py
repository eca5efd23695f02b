"""The packed kernels compute what plain CFR does, whatever they skip, merge or share out."""

import numpy as np
import pytest
from support.toys import Toy, chance, move, pay

from bluffsolve.solver.extensive import layout, subtrees
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.cfr import VARIANTS, Cfr
from bluffsolve.solver.extensive.layout import Layout
from bluffsolve.solver.extensive.symmetry import find_stand_ins
from bluffsolve.solver.extensive.threads import Threads
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime import workers


def poker_with_suits(players):
    """Two suits of two ranks, random payoffs by rank so that nothing ties, and forced moves."""
    rng, paid = np.random.default_rng(players), {}

    def play(cards, moves):
        if len(moves) == 5:
            ranks = tuple(card // 2 for card in cards)
            return pay(*paid.setdefault((ranks, moves), rng.normal(size=players)))
        seat = len(moves) % players
        actions = (
            "a" if moves.endswith("ba") else "abcd"[: 4 if len(moves) == 1 else 2 + (not moves)]
        )
        return move(seat, f"{cards[seat]}:{moves}", **{a: play(cards, moves + a) for a in actions})

    def deal(cards):
        if len(cards) == players:
            return play(cards, "")
        return chance(*((0.25, deal((*cards, card))) for card in range(4)))

    return compile_game(Toy(deal(()), players)).form


@pytest.fixture(scope="module", params=[1, 2, 3])
def form(request):
    return poker_with_suits(request.param)


def plain_cfr(form, method, iterations):
    alpha, negative, gamma, prediction = VARIANTS[method]
    regrets, average, current = *np.zeros((2, form.sequences)), form.uniform()
    for t in range(1, iterations + 1):
        positive = (t - 1) ** alpha / ((t - 1) ** alpha + 1) if alpha else 1.0
        for player in range(form.players):
            values = form.counterfactual_values(form.plan(current))
            for infoset in reversed(range(*form.owned[player : player + 2])):
                own = slice(*form.starts[infoset : infoset + 2])
                value = current[own] @ values[own]
                values[form.parents[infoset]] += value
                regret = values[own] - value
                regrets[own] = (
                    regrets[own] * np.where(regrets[own] > 0, positive, negative) + regret
                )
                shares = np.maximum(np.maximum(regrets[own], 0) + prediction * regret, 0)
                current[own] = shares / shares.sum() if shares.any() else 1 / len(shares)
            own = form.sequences_of(player)
            average[own] += t**gamma * form.plan(current)[own]
    return regrets, current, form.normalised(average)


def cut_for_threads(monkeypatch, threads):
    monkeypatch.setattr(layout, "LEAVES_PER_THREAD", 1)
    monkeypatch.setattr(subtrees, "_MIN_SUBTREES", 8)
    monkeypatch.setattr(workers, "THREADS", threads)


@pytest.mark.parametrize("method", VARIANTS)
def test_each_variant_agrees_with_a_plain_loop(form, method, monkeypatch):
    regrets, current, average = plain_cfr(form, method, 12)
    whole = Layout(form)
    cut_for_threads(monkeypatch, 2)
    for game in (whole, Layout(form)):
        first = Cfr(game, method)
        first.step(7)
        learner = Cfr(game, method, first.memory())
        learner.step(5)
        found = learner.memory()
        assert found.regrets == pytest.approx(regrets, abs=1e-12)
        assert found.current == pytest.approx(current, abs=1e-9)
        assert form.normalised(found.average) == pytest.approx(average, abs=1e-9)
        assert learner.gains() == pytest.approx(certify(form, average).gains, abs=1e-9)


def test_float32_measures_what_the_certificate_does(form):
    learner = Cfr(Layout(form, np.float32), "sapdcfr-mild")
    learner.step(10)
    found = certify(form, form.normalised(learner.memory().average))
    assert learner.gains() == pytest.approx(found.gains, abs=1e-6)
    assert found.nash_conv < certify(form, form.uniform()).nash_conv / 5


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_number_of_threads_changes_no_bit(players, dtype, monkeypatch):
    form, found = poker_with_suits(players), []
    for threads in (1, 2, 5):
        cut_for_threads(monkeypatch, threads)
        game = Layout(form, dtype)
        assert game.threads == threads
        assert len(game.packing.links) > 16
        learner = Cfr(game, "sapdcfr")
        learner.step(100)
        memory = learner.memory()
        found.append([*memory.regrets, *memory.average, *learner.gains()])
    assert found[0] == found[1] == found[2]


def test_leduc_has_288_infosets_without_its_suits(leduc):
    form = compile_game(leduc).form
    assert len(form.parents) == 936
    assert len(set(find_stand_ins(form, Threads(2))[form.starts[:-1]])) == 288


def test_infosets_that_only_the_other_seat_tells_apart_stay_apart():
    """Both of seat 0's cards meet the same payoffs, but against infosets that play differently."""

    def game(second_offer):
        def turn(card, offer):
            asked = move(1, card, yes=pay(1, -offer), no=pay(-1, 0))
            return move(0, card, ask=asked, stop=pay(0, 0))

        offers = [1, 1, 1, second_offer] * 2
        return compile_game(Toy(chance(*((1 / 8, turn(str(c), o)) for c, o in enumerate(offers)))))

    for offer, colours in ((1, 2), (-1, 4)):
        form = game(offer).form
        assert len(set(find_stand_ins(form, Threads(2))[form.starts[:-1]])) == colours


@pytest.mark.parametrize("root", [pay(0, 0), pay(1, -1), move(1, "", only=pay(1, -1))])
def test_a_game_without_a_choice(root):
    form = compile_game(Toy(root)).form
    first = Cfr(form, "dcfr")
    first.step(2)
    learner = Cfr(form, "dcfr", first.memory())
    learner.step(2)
    assert learner.gains() == [0, 0]
    assert learner.current().tolist() == [1] * form.sequences
