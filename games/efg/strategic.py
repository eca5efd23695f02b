"""Games in strategic form: each seat moves once, unseen by the others. Gambit's .nfg files."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.efg.game import EfgGame
from bluffsolve.games.efg.reading import distinct
from bluffsolve.games.efg.tokens import Tokens, quoted
from bluffsolve.games.errors import TooLargeError
from bluffsolve.games.protocol import TERMINAL, Game

MAX_ENTRIES, MAX_PLAYERS = 1_000_000, 63  # an array has up to 64 axes


@dataclass(frozen=True, slots=True, eq=False)
class StrategicForm:
    """A table of payoffs, with an axis for each seat's actions and a last one for who is paid."""

    title: str
    histories: Sequence[str]
    actions: Sequence[Sequence[object]]
    payoffs: NDArray[np.float64]

    def game(self, notes: Sequence[str] = ()) -> EfgGame:
        """Write the table as a tree. A game's digest depends on every word of this text."""
        names = [*map(quoted, self.histories)]
        lines = [f"EFG 2 R {quoted(self.title)} {{ {' '.join(names)} }}"]
        paid = self.payoffs.reshape(-1, len(names)).tolist()
        for number, chosen in enumerate(product(*(range(len(own)) for own in self.actions))):
            for seat, own in enumerate(self.actions):
                if not number:
                    listed = " ".join(map(quoted, own))
                    lines.append(f'p "" {seat + 1} 1 {names[seat]} {{ {listed} }} 0')
                elif not any(chosen[seat:]):
                    lines.append(f'p "" {seat + 1} 1 0')
            lines.append(f't "" {number + 1} "" {{ {" ".join(map(repr, paid[number]))} }}')
        return EfgGame("\n".join(lines), "the matrix", notes)


def check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise TooLargeError(f"The matrix has over {MAX_ENTRIES:,} entries. Make it smaller.")


def strategic_form(game: Game, max_entries: int) -> StrategicForm | None:
    """Return a game's table, or None if the game has another shape or more entries."""
    states, moves = [game.new_initial_state()], dict[int, tuple[str, list[str]]]()
    while len(moves) < min(game.players, MAX_PLAYERS):
        if (seat := states[0].current_player()) < 0 or seat in moves:
            return None
        history, actions = states[0].information_state_string(seat), states[0].legal_actions()
        if len(states) * len(actions) > max_entries or any(
            state.current_player() != seat or state.information_state_string(seat) != history
            for state in states
        ):
            return None
        moves[seat] = history, [game.label(states[0], action) for action in actions]
        states = [state.child(action) for state in states for action in actions]
    if len(moves) < game.players or any(state.current_player() != TERMINAL for state in states):
        return None
    payoffs = np.array([state.returns() for state in states], float)
    payoffs = payoffs.reshape(*(len(labels) for _, labels in moves.values()), -1)
    histories, labels = zip(*(moves[seat] for seat in sorted(moves)), strict=True)
    by_seat = payoffs.transpose(*np.argsort([*moves]), -1)
    return StrategicForm(game.params.get("title", repr(game)), histories, labels, by_seat)


def read_nfg(text: str, source: str) -> EfgGame:
    """Read either version of the format: a list of payoffs, or outcomes and their numbers."""
    tokens = Tokens(text, source)
    title, names = tokens.heading("NFG", "1")

    def strategies() -> Sequence[object]:
        if tokens.ahead == "{":
            return tokens.listed(tokens.label)
        return range(1, tokens.integer("a number of strategies") + 1)

    def outcome() -> tuple[float, ...]:
        tokens.word("{", "{")
        tokens.optional_label()
        return tokens.outcome(len(names))

    place, actions = tokens.place, tokens.listed(strategies)
    if len(actions) != len(names) or not all(actions) or len(names) > MAX_PLAYERS:
        problem = f"Give each player one strategy or more, for up to {MAX_PLAYERS} players."
        raise tokens.fault(problem, place)
    check_entries(count := math.prod(shape := [*map(len, actions)]))
    tokens.optional_label()  # the comment
    if tokens.ahead == "{":
        outcomes, paid = [(0.0,) * len(names), *tokens.listed(outcome)], []
        for _ in range(count):
            place = tokens.place
            if (number := tokens.integer("an outcome's number, or 0")) >= len(outcomes):
                raise tokens.fault(f"There is no outcome {number}. Add it to the list.", place)
            paid.append(outcomes[number])
    else:
        paid = [tuple(tokens.number() for _ in names) for _ in range(count)]
    if tokens.ahead:
        raise tokens.fault("The table is full, and more follows. Check the numbers of strategies.")
    histories = distinct(dict(enumerate(names, 1)))
    payoffs = np.array(paid).reshape(*shape, -1, order="F")
    return StrategicForm(title, histories, actions, payoffs).game()
