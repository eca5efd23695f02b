"""Writes Gambit's formats: .efg for any game that fits as a tree, and .nfg for a strategic form."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from bluffsolve.analysis.text import plain
from bluffsolve.games.efg.reading import distinct
from bluffsolve.games.efg.strategic import MAX_ENTRIES, strategic_form
from bluffsolve.games.efg.tokens import quoted
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.protocol import CHANCE, TERMINAL, Game
from bluffsolve.solver.extensive.size import check_size, measure

_MAX_DENOMINATOR = 10**9


def efg_text(game: Game) -> Iterator[str]:
    """Describe every infoset and outcome each time, since OpenSpiel's reader needs that."""
    check_size(game, measure(game))
    seats = " ".join(quoted(f"seat {seat}") for seat in range(game.players))
    yield f'EFG 2 R {quoted(plain(repr(game)))} {{ {seats} }}\n""\n'
    infosets, labels = [dict[str, str]() for _ in range(game.players)], set[tuple[int, str]]()
    outcomes, deals, stack = dict[tuple[float, ...], str](), 0, [game.new_initial_state()]
    while stack:
        seat = (state := stack.pop()).current_player()
        if seat == TERMINAL:
            if (paid := tuple(state.returns())) not in outcomes:
                outcomes[paid] = f'{len(outcomes) + 1} "" {{ {" ".join(map(_number, paid))} }}'
            yield f't "" {outcomes[paid]}\n'
            continue
        if seat == CHANCE:
            moves, chances = zip(*state.chance_outcomes(), strict=True)
            pairs = map("{} {}".format, _names(moves), _exact(chances))
            yield f'c "" {(deals := deals + 1)} "" {{ {" ".join(pairs)} }} 0\n'
        else:
            moves, known = tuple(state.legal_actions()), infosets[seat]
            if (key := state.information_state_string(seat)) not in known:
                label, number = plain(key), len(known) + 1
                if (seat, label) in labels:
                    label += f"#{number}"
                labels.add((seat, label))
                known[key] = f"{number} {quoted(label)} {{ {' '.join(_names(moves))} }}"
            yield f'p "" {seat + 1} {known[key]} 0\n'
        stack += map(state.child, reversed(moves))


def nfg_text(game: Game) -> Iterator[str]:
    """Write the payoff version, in which the first seat's action changes fastest."""
    if (form := strategic_form(game, MAX_ENTRIES)) is None:
        raise ParameterError(
            f"An .nfg file holds a game in which each seat moves once, unseen and without chance, "
            f"with up to {MAX_ENTRIES:,} outcomes. {game!r} is not one: export it as .efg."
        )
    names = " ".join(_names(form.histories))
    yield f"NFG 1 R {quoted(plain(form.title))} {{ {names} }}\n"
    yield "{ " + " ".join(f"{{ {' '.join(_names(own))} }}" for own in form.actions) + " }\n\n"
    for paid in form.payoffs.reshape(-1, game.players, order="F").tolist():
        yield " ".join(map(_number, paid)) + "\n"


def _names(moves: Sequence[object]) -> list[str]:
    return [*map(quoted, distinct({n: plain(str(move)) for n, move in enumerate(moves, 1)}))]


def _number(value: float) -> str:
    short = Fraction(value).limit_denominator(1000)
    return str(short) if float(short) == value and abs(value) < 1e15 else repr(float(value))


def _exact(chances: Sequence[float]) -> list[Fraction]:
    """Return rationals that add up to exactly 1, as Gambit asks."""
    near = [Fraction(chance).limit_denominator(_MAX_DENOMINATOR) for chance in chances]
    if sum(near) != 1:
        near = [Fraction(round(chance * 10**15), 10**15) for chance in chances]
        near[near.index(max(near))] += 1 - sum(near)
    return near
