"""Solutions as OpenSpiel's policies and bots, and its policies as profiles."""

import random
from typing import Any

import pyspiel
from open_spiel.python import policy as policies

from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Profile, Solution, check_solution
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.games.errors import ParameterError, short_repr
from bluffsolve.games.protocol import CHANCE, TERMINAL, Game
from bluffsolve.games.values import integer, read
from bluffsolve.openspiel.adapter import openspiel_game
from bluffsolve.openspiel.game import OpenSpielGame, native_state
from bluffsolve.solver.extensive.size import check_size, measure
from bluffsolve.solver.extensive.walk import branches


def openspiel_policy(
    solution: Solution,
    *,
    max_seconds: float | None = None,
    max_iterations: int | None = None,
    seed: int = 0,
) -> Any:
    """Return a solution as a policy. The keywords are for answers that need a search."""
    return _Policy(
        check_solution(solution),
        Request.read(max_seconds=max_seconds, max_iterations=max_iterations, seed=seed),
    )


def openspiel_bot(
    solution: Solution,
    seat: int,
    *,
    max_seconds: float | None = None,
    max_iterations: int | None = None,
    seed: int = 0,
) -> Any:
    """Return a `pyspiel.Bot` that samples a solution's advice for one seat."""
    policy = openspiel_policy(
        solution, max_seconds=max_seconds, max_iterations=max_iterations, seed=seed
    )
    return _Bot(policy, read("seat", seat, integer(0, solution.game.players - 1)), seed)


class _Policy(policies.Policy):
    """A solution's advice, by OpenSpiel's states and action numbers."""

    def __init__(self, solution: Solution, request: Request) -> None:
        super().__init__(openspiel_game(solution.game), [*range(solution.game.players)])
        self._ours = solution.game
        self._adviser = Adviser(solution, request)

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        seat = state.current_player() if player_id is None else player_id
        if not (legal := state.legal_actions(seat)):
            return {}
        if isinstance(self._ours, OpenSpielGame):
            history, moves = self._ours.history_at(state, seat), {}
        else:
            history, moves = state.ours.state.information_state_string(seat), state.ours.moves()
        mix = self._adviser.mix(seat, history)
        return {number: mix[moves.get(number, number)] for number in legal}


class _Bot(pyspiel.Bot):
    """Samples a policy for one seat."""

    def __init__(self, policy: _Policy, seat: int, seed: int) -> None:
        pyspiel.Bot.__init__(self)
        self._policy, self._seat, self._rng = policy, seat, random.Random(seed)

    def player_id(self) -> int:
        return self._seat

    def restart_at(self, state: Any) -> None:
        """It keeps nothing from move to move."""

    def provides_policy(self) -> bool:
        return True

    def get_policy(self, state: Any) -> list[tuple[int, float]]:
        return [*self._policy.action_probabilities(state, self._seat).items()]

    def step_with_policy(self, state: Any) -> tuple[list[tuple[int, float]], int]:
        mix = self.get_policy(state)
        return mix, self._rng.choices(*zip(*mix, strict=True))[0] if mix else pyspiel.INVALID_ACTION

    def step(self, state: Any) -> int:
        return self.step_with_policy(state)[1]


def from_openspiel(policy: Any, game: Game) -> Profile:
    """List what a Python or C++ policy for `openspiel_game(game)` plays, as a profile."""
    if not hasattr(policy, "action_probabilities"):
        raise ParameterError(
            f"{short_repr(policy)} is not an OpenSpiel policy. Give one, then its game."
        )
    native, theirs = isinstance(game, OpenSpielGame), openspiel_game(game)
    check_size(game, measure(game))
    profile: Profile = [{} for _ in range(game.players)]
    stack: list[Any] = [(game if native else theirs).new_initial_state()]
    while stack:
        seat = (state := stack.pop()).current_player()
        stack += map(state.child, branches(state))
        if seat in (CHANCE, TERMINAL):
            continue
        history = (state if native else state.ours.state).information_state_string(seat)
        if history not in profile[seat]:
            mix = _asked(policy, native_state(state), seat)
            moves = {} if native else state.ours.moves()
            profile[seat][history] = {
                moves.get(n, n): float(mix.get(n, 0.0)) for n in state.legal_actions()
            }
    return profile


def _asked(policy: Any, state: Any, seat: int) -> Any:
    if not state.is_simultaneous_node():
        return policy.action_probabilities(state)
    if isinstance(policy, pyspiel.Policy):
        return dict(policy.get_state_policy(state, seat))
    return policy.action_probabilities(state, seat)
