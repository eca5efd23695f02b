"""Chooses the decisions that a report maps: a row for each thing that the seat may hold."""

import random
from collections import defaultdict
from typing import Any, NamedTuple

from bluffsolve.analysis.advice import Advice
from bluffsolve.analysis.arena.adviser import Adviser, advice_at
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.state import Playing
from bluffsolve.games.auction.table import Due
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.dream_poker.cards import written
from bluffsolve.games.dream_poker.history import past_vetoes
from bluffsolve.games.dream_poker.state import dealt
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action

_MAX_ROWS, _PLAYOUTS, _MAX_SEATS, _DEALS = 16, 300, 3, 200


class Panel(NamedTuple):
    title: str
    held: str  # what a row is
    played: str  # what a column is
    rows: dict[str, Advice]


def panels_of(adviser: Adviser, seed: int) -> list[Panel]:
    game, rng = adviser.game, random.Random(seed)
    found = []
    if isinstance(game, BiddingWar):
        found = _battle(adviser, game)
    elif isinstance(game, DreamPoker):
        found = _poker(adviser, game, rng)
    elif isinstance(game, Auction):
        found = _auction(adviser, game, rng)
    return [panel for panel in found if panel.rows] or _any_game(adviser, rng)


def _battle(adviser: Adviser, game: BiddingWar) -> list[Panel]:
    counts = game.rules.counts
    first = {card: adviser.advise(0, f"card:{card}") for card in counts}
    usual = max(
        range(len(game.rules.guesses)),
        key=lambda place: sum(
            n * first[card].actions[place].probability for card, n in counts.items()
        ),
    )
    guess = game.rules.guesses[usual]
    second = {str(card): adviser.advise(1, f"card:{card} guess:{guess}") for card in counts}
    return [
        Panel("Guessing first", "your card", "your guess", {str(c): a for c, a in first.items()}),
        Panel(
            f"Guessing second, after the most usual guess, {guess}",
            "your card",
            "your guess",
            second,
        ),
        *_war(adviser, game),
    ]


def _war(adviser: Adviser, game: BiddingWar) -> list[Panel]:
    rules = game.rules
    cards = rules.deck[len(rules.deck) // 2 - 1 :][:2]
    tie = sum(cards) - 1, sum(cards) + 1
    if game.players > 2 or not set(tie) <= set(rules.guesses):
        return []
    state: Any = game.new_initial_state()
    for move in (*cards, *tie):
        state = state.child(move)
    pairs = sorted(state.chance_outcomes(), key=lambda outcome: outcome[1])
    by_sum = {sum(draw.value for draw in pair): state.child(pair) for pair, _ in pairs}
    rows = {
        str(total): advice_at(adviser, armed.child(armed.chance_outcomes()[0][0]))
        for total, armed in sorted(by_sum.items())
    }
    title = f"Opening a war, after the cards {cards[0]} and {cards[1]} tied"
    return [Panel(title, "the sum of your two war cards", "your bid", rows)]


def _poker(adviser: Adviser, game: DreamPoker, rng: random.Random) -> list[Panel]:
    state = dealt(game.rules, hands := game.rules.deal(rng))
    cards = [card for card, _ in state.chance_outcomes()]
    rows = {
        card: advice_at(adviser, past_vetoes(state.child(card)))
        for card in cards[:: -(-len(cards) // _MAX_ROWS)]
    }
    title = f"Seat 0's first bid, holding {' against '.join(map(written, hands))}"
    return [Panel(title, "the turned card, if nobody vetoes it", "the card that you bid", rows)]


def _auction(adviser: Adviser, game: Auction, rng: random.Random) -> list[Panel]:
    """Seat 1 is asked, because seat 0's card is the first that Felix shows."""
    rules, rows, usual = game.rules, {}, rng.getrandbits(32)
    for kind, name in enumerate(rules.names):
        for _ in range(_DEALS):
            state = _played_on(game.new_initial_state(), rng)
            if kind in state.hands[1] and rules.deck[-1] in state.hands[0]:
                break
        else:
            continue
        for hand in state.hands:
            seat = state.current_player()
            state = state.child(
                name if seat == 1 else rules.names[max(hand) if seat == 0 else hand[len(hand) // 2]]
            )
        state = _played_on(state, random.Random(usual))
        if 1 in state.legal_actions() and (state := state.child(1)).table.due is Due.MOVE:
            rows[str(name)] = advice_at(adviser, state)
    title = "Seat 1's first move in a sample deal, after seat 0 bids 1"
    return [Panel(title, "the card that you put in the lot", "your move", rows)]


def _played_on(state: Any, rng: random.Random) -> Playing:
    while state.current_player() == CHANCE:
        state = state.child(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
    assert isinstance(state, Playing)
    return state


def _any_game(adviser: Adviser, rng: random.Random) -> list[Panel]:
    """Map each seat's first decisions: those that sampled games meet most."""
    met: defaultdict[int, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
    quick = adviser.solution().quality != "estimated"
    for _ in range(_PLAYOUTS if quick else _MAX_ROWS // 2):
        state, asked = adviser.game.new_initial_state(), set[int]()
        while (seat := state.current_player()) != TERMINAL and len(asked) < min(
            adviser.game.players, _MAX_SEATS
        ):
            mix: dict[Action, float] = {}
            if seat != CHANCE:
                history = state.information_state_string(seat)
                met[seat][history] += seat not in asked
                mix, asked = adviser.mix(seat, history), asked | {seat}
            mix = mix or dict(state.chance_outcomes())
            state = state.child(rng.choices([*mix], [*mix.values()])[0])
    panels = []
    for seat, times in sorted(met.items()):
        usual = sorted(filter(times.get, times), key=lambda key: -times[key])[:_MAX_ROWS]
        rows = {key: adviser.advise(seat, key) for key in sorted(usual)}
        panels.append(Panel(f"Seat {seat}'s first move", "what you have seen", "your move", rows))
    return panels
