"""Holds a game's keys and its `payoff_array` against its own states, in sampled games."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from bluffsolve.games.errors import short_repr
from bluffsolve.games.protocol import CHANCE, TERMINAL, Game, State, span
from bluffsolve.solver.public_tree.from_states import (
    Moves,
    Outcome,
    checked_actions,
    fault,
    outcomes_of,
)
from bluffsolve.solver.public_tree.positions import MAX_STEPS, Position, Step
from bluffsolve.solver.runtime.arrays import Floats

GAMES = 400
_MAX_KEPT = 20_000_000  # payoffs
_FIX = "Put all that the rest of the game depends on in public_key or private_key."


def public_sign(game: Game, state: State) -> tuple[int, Hashable]:
    return state.current_player(), game.public_key(state)


def holdings_in(game: Game, state: State) -> tuple[Hashable, ...]:
    return tuple([game.private_key(state, seat) for seat in range(game.players)])


def check_keys(game: Game, root: Position) -> None:
    """Raise a `RulesError` that names the history at fault. The sample is always the same."""
    checker, rng = _Checker(game), random.Random(0)
    _check_hashable(game, next(outcomes_of(game, game.new_initial_state(), ())))
    for _ in range(GAMES):
        checker.play(root, rng)


def _check_hashable(game: Game, first: Outcome) -> None:
    keys = game.public_key(first.state), *holdings_in(game, first.state)
    try:
        hash(keys)
    except TypeError:
        problem = f"the keys are {short_repr(keys)}. Make them hashable: a tuple for a list."
        raise fault(game, first.moves, problem) from None


@dataclass
class _Checker:
    """Like the reader, it takes the first position with a key for all that have this key."""

    game: Game
    _steps: dict[Hashable, Step | None] = field(default_factory=dict)
    _payoffs: dict[Hashable, Floats] = field(default_factory=dict)
    _outcomes: dict[Moves, list[list[Outcome]]] = field(default_factory=dict)
    _infosets: dict[tuple[int, str], tuple[Hashable, Moves]] = field(default_factory=dict)

    def play(self, position: Position, rng: random.Random) -> None:
        game, signs = self.game, tuple[Hashable, ...]()
        state, moves, eagerness = game.new_initial_state(), tuple[Hashable, ...](), rng.random()
        for _ in range(MAX_STEPS):
            if position.key not in self._steps:
                self._steps[position.key] = position.step()
            step = self._steps[position.key]
            if state.current_player() != CHANCE:
                self._check_state(position, step, Outcome(state, 1.0, moves), signs)
            if not step:
                return
            by_action = self._outcomes_at(state, moves)
            # In a bidding game, even choices end a game soon, and the first actions keep it going.
            outcomes = rng.choice(by_action[:2] if rng.random() < eagerness else by_action)
            [(state, _, moves)] = rng.choices(outcomes, [outcome.chance for outcome in outcomes])
            signs = (*signs, public_sign(game, state))
            ways = [branch.position for branch in step.branches if signs[-1] in branch.signs]
            if not ways:
                problem = (
                    f"from states with the same keys, no move leads to this public_key. {_FIX}"
                )
                raise fault(game, moves, problem)
            position = ways[0]

    def _check_state(
        self, position: Position, step: Step | None, at: Outcome, signs: Hashable
    ) -> None:
        game, (state, _, moves) = self.game, at
        pairs = [*zip(position.holdings, holdings_in(game, state), strict=True)]
        held = tuple(own.index(holding) for own, holding in pairs if holding in own)
        if len(held) < game.players or not position.chances()[held]:
            problem = f"from states with the same keys, no move leads to these holdings. {_FIX}"
            raise fault(game, moves, problem)
        if not step:
            return self._check_payoffs(position, held, at)
        if [*(expected := step.actions[held[step.mover]])] != [*state.legal_actions()]:
            raise fault(
                game,
                moves,
                f"the actions are {short_repr([*state.legal_actions()])}, but "
                f"{short_repr([*expected])} in a state with the same keys. {_FIX}",
            )
        string, keys = state.information_state_string(step.mover), (signs, pairs[step.mover][1])
        first, other = self._infosets.setdefault((step.mover, string), (keys, moves))
        if first != keys:
            raise fault(game, moves, _tells_more(step.mover, other))
        return None

    def _check_payoffs(self, position: Position, held: tuple[int, ...], at: Outcome) -> None:
        if position.key not in self._payoffs:
            if sum(kept.size for kept in self._payoffs.values()) > _MAX_KEPT:
                self._payoffs.clear()
            self._payoffs[position.key] = position.payoffs()
        paid = self._payoffs[position.key].T[held[::-1]] / position.chances()[held]
        returns = [*at.state.returns()]
        if len(returns) != len(paid) or not np.allclose(
            paid, returns, 1e-9, 1e-9 * span(self.game)
        ):
            has_array = type(self.game).payoff_array is not Game.payoff_array
            raise fault(
                self.game,
                at.moves,
                f"the payoffs are {returns}, but {paid.round(9).tolist()} by the keys. "
                f"{'Check payoff_array. ' if has_array else ''}{_FIX}",
            )

    def _outcomes_at(self, state: State, moves: Moves) -> list[list[Outcome]]:
        if moves not in self._outcomes:
            starts = [(state, moves)]
            if state.current_player() != CHANCE:
                actions = checked_actions(self.game, state, moves)
                starts = [(state.child(action), (*moves, action)) for action in actions]
            self._outcomes[moves] = [[*outcomes_of(self.game, *start)] for start in starts]
            for seat in range(self.game.players):
                if seat != state.current_player():
                    self._check_sight(seat, self._outcomes[moves])
        return self._outcomes[moves]

    def _check_sight(self, seat: int, by_action: Sequence[Sequence[Outcome]]) -> None:
        """Check that the keys tell a seat as much about a step as its strings do."""
        game, keys_of = self.game, dict[str, tuple[Hashable, Moves]]()
        keys: Hashable
        unseen = defaultdict[str, Counter[Hashable]](Counter)  # by string: what may have happened
        for action, outcomes in enumerate(by_action):
            for state, chance, moves in outcomes:
                if state.current_player() != TERMINAL:
                    string, held = state.information_state_string(seat), holdings_in(game, state)
                    keys = game.public_key(state), held[seat]
                    if (first := keys_of.setdefault(string, (keys, moves)))[0] != keys:
                        raise fault(game, moves, _tells_more(seat, first[1]))
                    unseen[string][action, state.current_player(), held] += chance  # type: ignore[assignment]
        strings: dict[Hashable, str] = {}
        for string, (keys, moves) in keys_of.items():
            own, other = unseen[string], unseen[first_string := strings.setdefault(keys, string)]
            totals = own.total(), other.total()
            if any(abs(own[x] / totals[0] - other[x] / totals[1]) > 1e-9 for x in own | other):
                raise fault(
                    game,
                    moves,
                    f"seat {seat} can tell this from {list(keys_of[first_string][1])}, and the "
                    "keys cannot. Put what it has seen in its private_key, or in public_key.",
                )


def _tells_more(seat: int, other: Moves) -> str:
    return (
        f"seat {seat} cannot tell this from {list(other)}, and the keys can. Keep what it has not "
        "seen out of public_key and out of its private_key."
    )
