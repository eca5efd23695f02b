"""Advice against rivals whose moves are partly locked by Python code, from playouts."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.playouts import draw_chance, payoff_margin
from bluffsolve.analysis.policy import Locked, locked_already
from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game, State
from bluffsolve.solver.learning.histories import History, find_histories
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import loss_margins

_MIN_DEALS = 8
_OFF_PATH = 1e-9  # the likelihood of a move that a rival never makes


def reply_by_playouts(
    game: Game,
    free: Decision,
    solved: Callable[[Sequence[State]], Mapping[Action, float]],
    locked: Locked,
    seed: int,
    budget: Budget,
) -> Decision:
    """Try each action in histories that fit a decision. An iteration is one history.

    Args:
        free: the decision with nothing locked.
        solved: the solution's mix, given the states that lead to a decision.
    """
    seat, rng = free.seat, random.Random(seed)
    if not (histories := find_histories(game, seat, free.history, np.random.default_rng(seed))):
        raise SituationError(f"A search found no way to {short_repr(free.history)}. Check it.")
    if locked(histories[0].state) is not None:
        raise locked_already(seat)

    def mix(way: Sequence[State]) -> list[float]:
        return [*solved(way).values()] if (row := locked(way[-1])) is None else row.tolist()

    def fit(history: History) -> float:
        places, way = {id(state): place for state, place in history.moves}, history.before
        made = (mix(way[: n + 1])[places[id(s)]] for n, s in enumerate(way) if id(s) in places)
        return float(history.weight + sum(np.log(chance + _OFF_PATH) for chance in made))

    def play_out(history: History, action: Action, dice: random.Random) -> float:
        way = [*history.before, history.state, history.state.child(action)]
        while (mover := (state := way[-1]).current_player()) != TERMINAL:
            if mover == CHANCE:
                way.append(state.child(draw_chance(state, dice)))
            else:
                way.append(state.child(dice.choices(state.legal_actions(), mix(way))[0]))
        return state.returns()[seat]

    fits = np.array([*map(fit, histories)])
    weights, rows = np.exp(fits - fits.max()), list[list[float]]()
    with budget.interruptible():
        while len(rows) < _MIN_DEALS or budget.allows(len(rows)):
            [history], shared = rng.choices(histories, weights.tolist()), rng.getrandbits(60)
            rows.append([play_out(history, a, random.Random(shared)) for a in free.actions])
            budget.report("searching")
    beliefs, values = Counter[object](), np.array(rows, dtype=np.float64)
    for history, weight in zip(histories, (weights / weights.sum()).tolist(), strict=True):
        beliefs[game.hidden(history.state, seat)] += weight
    basis = f"{len(rows):,} playouts of each action, in which free decisions follow the solution"
    return free._replace(
        probabilities=np.eye(len(free.actions))[values.mean(0).argmax()],
        values=values.mean(0),
        beliefs={held: share for held, share in beliefs.items() if held is not None},
        accuracy=Accuracy(sampling_margin=payoff_margin(game, values), basis=basis),
        notes=(),
        loss_margins=loss_margins(values),
    )
