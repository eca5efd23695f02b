"""Advice at the full table against rivals whose moves are partly fixed by Python code."""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator

import numpy as np

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.auction.claims import likelihoods
from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.opponents.locking import Fixed
from bluffsolve.games.auction.state import Playing, Removing
from bluffsolve.games.auction.table import Due
from bluffsolve.games.auction.view import View
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action
from bluffsolve.solver.auction import layout
from bluffsolve.solver.auction.abstraction import MAX_OPTIONS
from bluffsolve.solver.auction.playout import play_on
from bluffsolve.solver.auction.rules import payoff
from bluffsolve.solver.auction.search import DOUBT, possible_deals
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of

_CANDIDATES, _LEAST, _WEIGHING_SHARE = 2000, 8, 0.3
_SLIP = 1e-4  # the likelihood of a move that a fixed strategy never makes


def reply(play: TrainedPolicy, fixed: Fixed, view: View, seed: int, budget: Budget) -> Decision:
    """Try each action in deals that fit the history. `view` must begin at the deal."""
    rng, actions, rules = random.Random(seed), view.legal_actions(), view.table.rules
    orders, weighing = possible_deals(view, _CANDIDATES, seed)[0], budget.part(0, _WEIGHING_SHARE)
    weights: list[Floats] = []
    while len(weights) < (_LEAST if weighing.spent else _CANDIDATES):
        weights.append(_weigh(play, fixed, view, orders[len(weights)]))
    chances = np.exp(np.array(weights) - np.max(weights, axis=0)).T.tolist()

    def move(state: Playing, dice: random.Random) -> Action:
        mix = play.mix(state) if (row := fixed(state)) is None else row
        return dice.choices(state.legal_actions(), mix.tolist())[0]

    values, lots = list[list[float]](), Counter[Hashable]()
    while len(values) < _LEAST or not budget.spent:
        picks = [rng.choices(range(len(weights)), by_world)[0] for by_world in chances]
        *_, (state, _) = _way_to(view, deal := orders[picks, range(len(picks))])
        while state.current_player() != view.seat:  # earlier seats' offers, which nobody sees
            state = state.child(move(state, rng))
        lots.update([rules.lot_worth(state.lot)] * view.table.offered)
        dice = rng.getrandbits(60)
        values.append([_play_out(play, move, state.child(a), view, deal, dice) for a in actions])
        budget.report("searching")
    means = np.mean(values, axis=0)
    return Decision(
        seat=view.seat,
        history=view.history,
        actions=actions,
        labels=[play.game.notation.label(view.table, action) for action in actions],
        probabilities=np.eye(len(actions))[means.argmax()],
        values=means,
        likelihoods=likelihoods(view.table, view.seat, view.offer, actions),
        beliefs={worth: count / lots.total() for worth, count in lots.most_common()},
        error=margin_of(np.array(values)),
        notes=(),
        basis=f"{len(values):,} playouts of each action, with the locks in this round and the "
        "trained strategy after it",
    )


def _way_to(view: View, orders: Ints) -> Iterator[tuple[Playing, Action]]:
    """Yield each state and move of a view, given each source's cards. The last move is None."""
    rules, moves = view.table.rules, [move for _, move in reversed(view.moves)]
    kinds = [[rules.deck[card] for card in order] for order in orders.tolist()]
    hands = tuple(tuple(sorted(order[: rules.dealt])) for order in kinds[: rules.players])
    state = Removing(view.start.table, hands).settled()
    assert isinstance(state, Playing)
    while moves or state.table.due is not view.table.due:
        if state.table.due is Due.MOVE:
            move = moves.pop()
        else:  # chance shows the extra hand's card, and that hand is the last source
            move = rules.names[kinds[state.current_player()][state.table.round]]
        yield state, move
        state = state.child(move)
    yield state, None


def _weigh(play: TrainedPolicy, fixed: Fixed, view: View, orders: Ints) -> Floats:
    """Return, for each source, the logarithm of how well its cards explain its moves."""
    weights, rules = np.zeros(len(orders)), view.table.rules
    for state, move in _way_to(view, orders):
        if move is not None and (seat := state.current_player()) not in (CHANCE, view.seat):
            actions, row = state.legal_actions(), fixed(state)
            mix, doubt = (play.mix(state), DOUBT) if row is None else (row, _SLIP)
            chance = (1 - doubt) * mix[actions.index(move)] + doubt / len(actions)
            if state.table.due is Due.OFFERS:
                chance /= state.hands[seat].count(rules.names.index(move))
            weights[seat] += np.log(chance)
    return weights


def _play_out(
    play: TrainedPolicy,
    move: Callable[[Playing, random.Random], Action],
    state: Playing,
    view: View,
    deal: Ints,
    dice: int,
) -> float:
    rng, rules = random.Random(dice), view.table.rules
    while state.table.round == view.table.round:
        extra = rules.names[rules.deck[deal[-1, view.table.round]]]
        state = state.child(extra if state.current_player() == CHANCE else move(state, rng))
    if state.current_player() == TERMINAL:
        return state.returns()[view.seat]
    assert play.training
    line, room = layout.encode_state(state), np.zeros(MAX_OPTIONS)
    if rules.sources > rules.players:
        line[layout.SLOT :: 2][rules.players :: rules.sources] = deal[-1, : rules.length]
    until, table = play.spec[layout.ROUNDS], play.training.average
    play_on(play.spec, table, line, until, dice, room.astype(np.int64), room)
    return float(payoff(play.spec, line, view.seat))
