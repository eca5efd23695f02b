"""What a person at the table sees, beside the history."""

from typing import Any

from bluffsolve.analysis.text import table
from bluffsolve.games.auction.state import Playing
from bluffsolve.games.bidding_war.state import Phase
from bluffsolve.games.cabernet.table import CabernetTable
from bluffsolve.games.dream_poker.cards import NAMES, written
from bluffsolve.games.dream_poker.state import Asking, Bidding
from bluffsolve.games.felix.table import FelixTable


def scene(state: Any, seat: int) -> str:
    if isinstance(state, Asking | Bidding):
        hands, _, rounds, vetoes = state.position
        shown: dict[str, Any] = {"hand": [*map(written, hands)], "vetoes": vetoes}
        return _by_seat(f"Rounds left: {rounds}. Turned: {NAMES[state.turned]}", seat, shown)
    if isinstance(state, Playing):
        return _auction(state, seat)
    if isinstance(state, Phase):
        battle = state.battle
        stacks = [*map(battle.table.face_down, range(len(battle.scores)))]
        title = f"Battle {battle.number + 1}. Your card: {battle.cards[seat]}"
        return _by_seat(title, seat, {"cards": battle.scores, "face-down": stacks})
    return ""


def _auction(state: Playing, seat: int) -> str:
    at, rules, seats = state.table, state.table.rules, range(state.table.rules.players)
    hand = rules.written(state.hands[seat]) or "nothing"
    title = f"Round {at.round + 1} of {rules.rounds}. You hold: {hand}"
    bids = [at.piles[other] if other in at.active else "passed" for other in seats]
    if isinstance(at, FelixTable):
        if at.offered:
            rewards = ",".join(map(str, at.rewards)) or "nothing"
            title += f"\nShown of {rules.sources}: {rules.written(at.row)}. Passes pay: {rewards}"
        return _by_seat(title, seat, {"mice": at.money, "cats": at.cats, "bid": bids})
    assert isinstance(at, CabernetTable)
    cellars = [
        " ".join(back for back, owner in zip(at.backs, at.owners, strict=False) if owner == other)
        for other in seats
    ]
    columns = {
        "chips": at.money,
        "offer": at.backs[len(at.owners) :] or [""] * len(seats),
        "pile": [
            f"{pile}{', passed' * (other not in at.active)}" for other, pile in enumerate(at.piles)
        ],
        "claimed by": ["" if claimant < 0 else claimant for claimant in at.claims],
        "cellar": cellars,
    }
    return _by_seat(title, seat, columns)


def _by_seat(title: str, seat: int, columns: dict[str, Any]) -> str:
    rows = [
        [f"{other}{' (you)' * (other == seat)}", *map(str, cells)]
        for other, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    return f"{title}\n{table(['seat', *columns], rows, range(len(columns) + 1))}"
