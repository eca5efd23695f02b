"""Scores strategies by playing whole games, where there is no tree to sum over."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bluffsolve.analysis.arena.adviser import Adviser, advice_at
from bluffsolve.analysis.arena.games import Player, play_game
from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.opponents.strategies import GivenPolicy, Strategy
from bluffsolve.analysis.opponents.subgames import Subgame, on_one_card
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.protocol import Action, State, span
from bluffsolve.solver.extensive.best_response import EXACT, certify
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget, Watcher
from bluffsolve.solver.runtime.statistics import margin_of

DEFAULT_SECONDS, MOVE_SECONDS = 20.0, 0.05
_MIN_GAMES = 3


class Sampled(NamedTuple):
    loss: float
    exploitability: float
    leaks: list[tuple[str, float]]
    error: float
    basis: str


def repeat(request: Request, share: float, game: Callable[[str], Any]) -> Floats:
    """Play games, each from its own seed, for a share of the time. Ctrl-C keeps those so far."""
    budget, found = Budget(0, share * (request.max_seconds or DEFAULT_SECONDS)), list[Any]()
    with budget.running(), budget.interruptible():
        while len(found) < _MIN_GAMES or not budget.spent:
            found.append(game(f"{request.seed} {len(found)}"))
    return np.array(found)


def payoffs(
    solution: Solution, strategies: Sequence[Strategy], request: Request
) -> tuple[list[float], float]:
    if isinstance(solution.game, DreamPoker):
        return by_cards(solution, lambda on: on.with_strategies(strategies), request)
    players = _players(_adviser(solution, request), strategies)
    found = repeat(request, 1.0, partial(_returns, solution, players))
    return found.mean(0).tolist(), margin_of(found)


def by_cards(
    solution: Solution, choose: Callable[[Subgame], Floats], request: Request
) -> tuple[list[float], float]:
    """Value a way to play dream poker: the solution's value, and what each card adds to it."""
    gains = repeat(request, 1.0, lambda seed: sum(_gains(solution, choose, seed).values()))
    return (solution.value + gains.mean(0)).tolist(), margin_of(gains) + solution._gap


def score(solution: Solution, strategy: Strategy, seat: int, request: Request) -> Sampled:
    if isinstance(solution.game, DreamPoker):
        return _score_by_cards(solution, solution.game.rules.sides, strategy, seat, request)
    adviser, choices, leaks = (
        _adviser(solution, request),
        GivenPolicy(strategy),
        defaultdict[str, float](float),
    )
    plain = _players(adviser, [solution] * solution.game.players)
    players = [*plain[:seat], *_players(adviser, [strategy]), *plain[seat + 1 :]]

    def watched(state: State, rng: random.Random) -> Action:
        if (row := choices.in_state(state)) is not None:
            advice = advice_at(adviser, state)
            lost = sum(
                (p - e.probability) * e.ev_loss
                for p, e in zip(row.tolist(), advice.actions, strict=True)
            )
            leaks[advice.history] += lost
        return players[seat](state, rng)

    def paired(seed: str) -> float:
        return _returns(solution, plain, seed)[seat] - _returns(solution, players, seed)[seat]

    seated = [*plain[:seat], watched, *plain[seat + 1 :]]
    reviewed = len(repeat(request, 0.4, partial(_returns, solution, seated)))
    losses = repeat(request, 0.6, paired)
    rival = "the trained strategy" if isinstance(solution._play, TrainedPolicy) else "the advice"
    basis = f"{len(losses):,} paired deals against {rival}, and {reviewed:,} for the leaks"
    loss = float(losses.mean())
    return Sampled(loss, max(loss, 0.0), _each(solution, leaks, reviewed), margin_of(losses), basis)


def _score_by_cards(
    solution: Solution,
    sides: Sequence[Sequence[int]],
    strategy: Strategy,
    seat: int,
    request: Request,
) -> Sampled:
    rivals, leaks = [side for side in sides if seat not in side], defaultdict[str, float](float)

    def punished(rival: int, on: Subgame) -> Floats:
        profile, own = (
            on.with_strategy(on.profile, seat, strategy),
            on.tree.form.sequences_of(rival),
        )
        profile[own] = on.replies(profile)[own]
        return profile

    def both(seed: str) -> tuple[float, float]:
        played = _gains(solution, lambda on: on.with_strategy(on.profile, seat, strategy), seed)
        won = 0.0
        for side in rivals:
            for history, gain in _gains(solution, partial(punished, side[0]), seed).items():
                leaks[history] += (theirs := float(gain[list(side)].sum()))
                won += theirs
        return -sum(float(gain[seat]) for gain in played.values()), won

    found = repeat(request, 1.0, both)
    loss, exploitability = found.mean(0).tolist()
    basis = f"{len(found):,} deals, in which a rival answers on each turned card"
    return Sampled(
        loss, exploitability, _each(solution, leaks, len(found)), margin_of(found), basis
    )


def _each(solution: Solution, leaks: Mapping[str, float], games: int) -> list[tuple[str, float]]:
    least = EXACT * span(solution.game)
    return [(history, lost / games) for history, lost in leaks.items() if lost > least]


def _gains(solution: Solution, choose: Callable[[Subgame], Floats], seed: str) -> dict[str, Floats]:
    """Play a hand. Return what each seat expects to gain on each card, over the solution."""
    gains, mixes = {}, dict[tuple[int, str], list[float]]()

    def player(state: Any, rng: random.Random) -> Action:
        seat = state.current_player()
        if (key := (seat, state.information_state_string(seat))) not in mixes:
            on = on_one_card(solution, state, Request(max_seconds=MOVE_SECONDS))
            profile, form = choose(on), on.tree.form
            gains[key[1]] = np.subtract(
                certify(form, profile).value, certify(form, on.profile).value
            )
            for infoset, place in enumerate(zip(on.tree.seats.tolist(), on.tree.keys, strict=True)):
                mixes[place] = profile[on.part(infoset)].tolist()
        return rng.choices(state.legal_actions(), mixes[key])[0]

    _returns(solution, [player] * solution.game.players, seed)
    return gains


def _adviser(solution: Solution, request: Request) -> Adviser:
    return Adviser(solution, Request(max_seconds=MOVE_SECONDS, seed=request.seed), Watcher())


def _players(adviser: Adviser, strategies: Sequence[Strategy]) -> list[Player]:
    solution = adviser.solution()

    def player(choices: GivenPolicy, state: Any, rng: random.Random) -> Action:
        if (row := choices.in_state(state)) is not None:
            return rng.choices(state.legal_actions(), row.tolist())[0]
        if isinstance(solution._play, TrainedPolicy):
            return solution._play.move(state, rng)
        return advice_at(adviser, state).sample(rng)

    return [
        partial(player, GivenPolicy({} if given is solution else given)) for given in strategies
    ]


def _returns(solution: Solution, players: Sequence[Player], seed: str) -> Sequence[float]:
    *_, (_, _, end) = play_game(
        solution.game, players, random.Random(seed), random.Random(f"{seed} dice")
    )
    return [*end.returns()]
