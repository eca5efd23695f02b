"""What a seat sees of Bidding War."""

from collections.abc import Iterator, Sequence

from bluffsolve.games.bidding_war.state import Bidding, Guessing, Over, Phase
from bluffsolve.games.display import GAME_OVER, Json, card, empty_view, news, table_view

_SENTENCES = {
    "card": "Your card: {value}.",
    "guess": "{who} guessed {value}.",
    "shown": "Cards shown: {value}.",
    "bonus": "An exact guess. Bonus cards: {value}.",
    "war": "A tie, so war. Your war cards: {value}.",
    "from": "A short stack drew from the pile of seat {value}.",
    "bid": "{who} bid {value}.",
    "call": "{who} called.",
}


def _face(owner: int, value: int, visible: bool = True) -> Json:
    return card("A" if value == 1 else value, "♠♥♣♦"[owner % 4]) if visible else card()


def view(state: Phase, seat: int) -> Json:
    battle, stage = state.battle, f"Battle {state.battle.number + 1}"
    if isinstance(state, Over):
        return table_view(GAME_OVER, "", [], (({"cards": n}, []) for n in battle.scores))
    facts = [
        {"cards": score, "face-down": battle.table.face_down(owner)}
        for owner, score in enumerate(battle.scores)
    ]
    if isinstance(state, Guessing):
        for place, guess in enumerate(state.guesses):
            facts[battle.seat_at(place)]["guess"] = guess
        held = [[_face(owner, value, owner == seat)] for owner, value in enumerate(battle.cards)]
        prompt = "Guess the sum of everyone's cards."
        return table_view(stage, prompt, [], zip(facts, held, strict=True))
    if not isinstance(state, Bidding):
        return empty_view(len(facts))
    held = [[] for _ in facts]
    for fighter, hand in zip(state.fighters, state.hands, strict=True):
        held[fighter] = [_face(fighter, value, fighter == seat) for value in hand]
    for place, bid in enumerate(state.bids):
        facts[state.fighters[place % 2]]["bid"] = bid
    prompt = "Bid on the sum of the four war cards"
    if state.bids:
        prompt += ", or call if you think it is lower than the last bid"
    centre = [_face(owner, value) for owner, value in enumerate(battle.cards)]
    return table_view(f"{stage}: war", f"{prompt}.", centre, zip(facts, held, strict=True))


def narrate(before: Phase, after: Phase, seat: int, names: Sequence[str]) -> Iterator[str]:
    for kind, value in news(before, after, seat):
        if kind == "shown":
            value += f" = {sum(map(int, value.split('+')))}"
        who = names[before.current_player()]
        yield _SENTENCES[kind].format(who=who, value=value.replace("+", " + "))
    if after.battle.number > before.battle.number:
        scores = zip(after.battle.scores, before.battle.scores, strict=True)
        gains = [now - then for now, then in scores]
        yield f"{names[gains.index(max(gains))]} won the battle."
