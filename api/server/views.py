"""The cards and counts that one seat may see. A face-down card is sent with no face."""

from collections.abc import Iterable
from typing import Any

from bluffsolve.games.auction.state import Playing
from bluffsolve.games.auction.table import Due
from bluffsolve.games.bidding_war.state import Bidding, Over, Phase
from bluffsolve.games.cabernet.table import CabernetTable
from bluffsolve.games.dream_poker import state as poker
from bluffsolve.games.dream_poker.cards import NAMES, cards_in
from bluffsolve.games.dream_poker.ranking import CATEGORY, strength
from bluffsolve.games.felix.table import FelixTable

Json = dict[str, Any]
_SUITS = dict(zip("cdhs", "♣♦♥♠", strict=True))
_HANDS = (
    "high card",
    "pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
)
_CHARTS = {
    "dream": "♠ beats ♣ ♦. ♣ beats ♦ ♥. ♦ beats ♥. ♥ beats ♠.",
    "balanced": "♠ beats ♣ beats ♦ beats ♥ beats ♠. Other pairs go by rank.",
}


def card(face: object = None, mark: str = "", action: object = None) -> Json:
    """`action` is the move that playing this card makes."""
    return {"face": None if face is None else str(face), "mark": mark, "action": action}


def suited(name: str) -> str:
    return name[0].replace("T", "10") + _SUITS[name[1]]


def view_of(state: Any, seat: int, seats: int) -> Json:
    if isinstance(state, Phase) and (state.battle.cards or isinstance(state, Over)):
        return _battle(state, seat)
    if isinstance(state, poker.Asking | poker.Bidding) or (
        isinstance(state, poker.Turning) and not state.position.rounds_left
    ):
        return _poker(state)
    if isinstance(state, Playing):
        return _auction(state, seat)
    return _view("", "Choose a move.", [], [({}, [])] * seats)


def _view(
    stage: str, prompt: str, centre: list[Json], places: Iterable[tuple[Json, list[Json]]]
) -> Json:
    seats = [
        {"facts": {k: str(v) for k, v in facts.items()}, "cards": cards} for facts, cards in places
    ]
    return {"stage": stage, "prompt": prompt, "centre": centre, "seats": seats}


def _battle(state: Phase, seat: int) -> Json:
    battle, at_war = state.battle, isinstance(state, Bidding)
    seats = range(len(battle.scores))

    def face(owner: int, value: int, open_: bool) -> Json:
        return card("A" if value == 1 else value, "♠♥♣♦"[owner % 4]) if open_ else card()

    facts: list[Json] = [
        {"cards": battle.scores[s], "face-down": battle.table.face_down(s)} for s in seats
    ]
    held: list[list[Json]] = [[] for _ in seats]
    for place, guess in enumerate(getattr(state, "guesses", ())):
        facts[battle.seat_at(place)]["guess"] = guess
    if isinstance(state, Over):
        return _view("The game is over", "", [], (({"cards": n}, []) for n in battle.scores))
    if isinstance(state, Bidding):
        for fighter, hand in zip(state.fighters, state.hands, strict=True):
            held[fighter] = [face(fighter, value, fighter == seat) for value in hand]
        for place, bid in enumerate(state.bids):
            facts[state.fighters[place % 2]]["bid"] = bid
        prompt = (
            "Bid on the sum of the four war cards"
            + ", or call if you think it is lower than the last bid" * bool(state.bids)
            + "."
        )
    else:
        held = [[face(owner, value, owner == seat)] for owner, value in enumerate(battle.cards)]
        prompt = "Guess the sum of everyone's cards."
    centre = (
        [face(owner, value, True) for owner, value in enumerate(battle.cards)] if at_war else []
    )
    return _view(
        f"Battle {battle.number + 1}" + ": war" * at_war,
        prompt,
        centre,
        zip(facts, held, strict=True),
    )


def _poker(state: poker.Asking | poker.Bidding | poker.Turning) -> Json:
    hands, _, left, vetoes = state.position

    def face(number: int) -> Json:
        return card(suited(NAMES[number])[:-1], suited(NAMES[number])[-1], NAMES[number])

    places = (
        (
            {"holds": _HANDS[strength(hand) // CATEGORY], "vetoes": veto},
            [*map(face, reversed(cards_in(hand)))],
        )
        for hand, veto in zip(hands, vetoes, strict=True)
    )
    if isinstance(state, poker.Turning):
        return _view("The game is over", "", [], places)
    prompt = "Veto the turned card, or pass."
    if isinstance(state, poker.Bidding):
        prompt = f"Bid one of your cards for the turned card. {_CHARTS[state.rules.chart]}"
    return _view(
        f"Round {state.rules.rounds - left + 1} of {state.rules.rounds}",
        prompt,
        [face(state.turned)],
        places,
    )


def _auction(state: Playing, seat: int) -> Json:
    table, rules = state.table, state.table.rules

    def face(kind: int, playable: bool = False) -> Json:
        name, action = str(rules.names[kind]), rules.names[kind] if playable else None
        if rules.back(kind):
            return card(rules.lot_worth([kind]), rules.back(kind), action)
        return card(
            name.removesuffix("_dog"),
            "dog" if "dog" in name else "cat" if name != "0" else "rabbit",
            action,
        )

    facts: list[Json] = [{} for _ in range(rules.players)]
    held: list[list[Json]] = [[] for _ in facts]
    held[seat] = [face(kind, table.due is Due.OFFERS) for kind in state.hands[seat]]
    centre, stage = [], f"Round {table.round + 1} of {rules.rounds}"
    if isinstance(table, FelixTable):
        facts = [
            {"mice": mice, "cats": cats} for mice, cats in zip(table.money, table.cats, strict=True)
        ]
        order = [-1] * (rules.sources - rules.players) + [
            (table.start + n) % rules.players for n in range(rules.players)
        ]
        hidden = (
            [
                face(state.lot[seat]) | {"yours": True} if source == seat else card()
                for source in order
            ]
            if table.offered
            else []
        )
        centre = [*map(face, table.row), *hidden[len(table.row) :]]
        stage += f". A pass pays {table.rewards[0] if table.rewards else 0}" * table.offered
    elif isinstance(table, CabernetTable):
        for owner, chips in enumerate(table.money):
            cellar = [
                back for back, has in zip(table.backs, table.owners, strict=False) if has == owner
            ]
            facts[owner] = {"chips": chips, "cellar": ", ".join(cellar) or "empty"}
            facts[owner] |= (
                {"pile claimed by seat": table.claims[owner]} if table.claims[owner] >= 0 else {}
            )
        backs = enumerate(table.backs[len(table.owners) :])
        centre = [
            face(state.lot[seat]) | {"yours": True} if s == seat else card(None, back)
            for s, back in backs
        ]
    for owner, pile in enumerate(table.piles):
        facts[owner] |= ({"bid": pile} if pile else {}) | (
            {} if owner in table.active else {"passed": ""}
        )
    if table.due is Due.NOTHING:
        stage = "The game is over"
        for owner, score in enumerate(table.scores(state.cards)):
            facts[owner]["total"] = score[0]
    prompt = "Put one of your cards into the lot." if table.due is Due.OFFERS else "Raise, or pass."
    return _view(stage, prompt, centre, zip(facts, held, strict=True))
