"""Writes any game that fits as a tree in Gambit's .efg format."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from bluffsolve.games.efg.tokens import quoted
from bluffsolve.games.protocol import CHANCE, TERMINAL, Game
from bluffsolve.solver.size import check_size, measure

_MOST_DENOMINATOR = 10**9


def efg_text(game: Game) -> Iterator[str]:
    """An infoset or an outcome is described once, and then named by its number."""
    check_size(game, measure(game))
    seats = " ".join(quoted(f"seat {seat}") for seat in range(game.players))
    yield f'EFG 2 R {quoted(repr(game))} {{ {seats} }}\n""\n'
    infosets: list[dict[str, int]] = [{} for _ in range(game.players)]
    outcomes, deals, stack = dict[tuple[float, ...], int](), 0, [game.new_initial_state()]
    while stack:
        seat = (state := stack.pop()).current_player()
        if seat == TERMINAL:
            new = (paid := tuple(state.returns())) not in outcomes
            told = f' "" {{ {", ".join(map(_number, paid))} }}' if new else ""
            yield f't "" {outcomes.setdefault(paid, len(outcomes) + 1)}{told}\n'
            continue
        if seat == CHANCE:
            moves, chances = zip(*state.chance_outcomes(), strict=True)
            pairs = (f"{quoted(m)} {p}" for m, p in zip(moves, _exact(chances), strict=True))
            yield f'c "" {(deals := deals + 1)} "" {{ {" ".join(pairs)} }} 0\n'
        else:
            moves, key, known = (
                tuple(state.legal_actions()),
                state.information_state_string(seat),
                infosets[seat],
            )
            told = "" if key in known else f" {quoted(key)} {{ {' '.join(map(quoted, moves))} }}"
            yield f'p "" {seat + 1} {known.setdefault(key, len(known) + 1)}{told} 0\n'
        stack += map(state.child, reversed(moves))


def _number(value: float) -> str:
    short = Fraction(value).limit_denominator(1000)
    return str(short) if float(short) == value and abs(value) < 1e15 else repr(float(value))


def _exact(chances: Sequence[float]) -> list[Fraction]:
    """Return rationals that add up to exactly 1, as Gambit asks."""
    near = [Fraction(chance).limit_denominator(_MOST_DENOMINATOR) for chance in chances]
    if sum(near) != 1:
        near = [Fraction(round(chance * 10**15), 10**15) for chance in chances]
        near[near.index(max(near))] += 1 - sum(near)
    return near
