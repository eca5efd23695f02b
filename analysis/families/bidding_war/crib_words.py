"""The words of Bidding War's crib sheet. It counts no cards, and ignores the score."""

from collections.abc import Sequence
from typing import Any

from bluffsolve.analysis.crib.coach import CoachedWords, SheetCoach
from bluffsolve.analysis.crib_words import Case, Move, Reading, Term, Topic, read_each
from bluffsolve.analysis.policy import Policy
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.rules import CALL
from bluffsolve.games.bidding_war.state import Bidding, Guessing

FIRST_GUESS, LATER_GUESS, OPENING, ANSWER = range(4)
_STEPS, _RAISES = (2, 3, 4), (1, 2, 3, 4)


class BiddingWarWords(CoachedWords):
    """The guesses read your card and the earlier guesses. A war reads your sum and the last bid."""

    game: BiddingWar
    usual_rules = 30

    def __init__(self, game: BiddingWar) -> None:
        self.game, rules, others = game, game.rules, game.players - 1
        low, high = rules.deck[0], rules.deck[-1]
        self._others = range(others * low, others * high + 1)  # what the other cards may add up to
        self._pairs = range(2 * low, 2 * high + 1)
        card, own_sum = Term("your card is {}"), Term("your sum is {}")
        last = "their guess" if others == 1 else "the last guess"
        higher, lower = ("theirs", "theirs") if others == 1 else ("the highest", "the lowest")
        first = [
            *(Move("guess", str(guess), True) for guess in rules.guesses),
            *(Move("guess", f"your card + {more}", True) for more in self._others),
        ]
        later = [
            *(move._replace(always=False) for move in first),
            *(Move("guess", f"nearest to your card + {more}", True) for more in self._others),
            *(Move("guess", f"under, near your card + {more}") for more in self._others),
            *(Move("guess", f"over, near your card + {more}") for more in self._others),
            *(Move("guess", f"{step} below {lower}") for step in reversed(_STEPS)),
            *(Move("guess", f"{step} above {higher}") for step in _STEPS),
        ]
        later_terms = [card, Term(f"{last} is {{}}"), Term(f"{last} minus your card is {{}}")]
        if others > 1:
            later_terms += [Term("the number of guesses so far is {}")]
            later_terms += [Term(f"{end} guess minus your card is {{}}") for end in (lower, higher)]
        opening = [
            *(Move("bid", str(bid), True) for bid in rules.bids),
            *(Move("bid", f"your sum + {more}", True) for more in self._pairs),
        ]
        answers = [
            Move("call", always=True),
            *(Move("raise", f"by {step}") for step in _RAISES),
            *(move._replace(always=False) for move in opening),
        ]
        answer_terms = [own_sum, Term("the bid is {}"), Term("the bid minus your sum is {}")]
        self.topics = (
            Topic("Guessing first", [card], first),
            Topic("Guessing second" if others == 1 else "Guessing later", later_terms, later),
            Topic("Opening a war", [own_sum], opening),
            Topic("Answering a bid", answer_terms, answers),
        )

    def notes(self, page: str) -> Sequence[str]:
        notes = ['"Your sum" is that of your two war cards.']
        if "nearest" in page:
            notes.append('"Nearest" is the nearest guess that is allowed, and the lower of two.')
        if ", near" in page:
            notes.append('"Under" and "over" stay at least 2 below, or above, every guess so far.')
        return notes

    def read(self, states: Sequence[Any]) -> list[Reading]:
        return read_each(states, self._case_of)

    def _case_of(self, state: Guessing | Bidding) -> Case:
        if isinstance(state, Guessing):
            return self.guess_case(state.battle.cards[state.current_player()], state.guesses)
        return self.war_case(sum(state.hands[len(state.bids) % 2]), state.bids)

    def guess_case(self, card: int, guesses: Sequence[int]) -> Case:
        rules, aims = self.game.rules, [card + more for more in self._others]
        if not guesses:
            return Case(FIRST_GUESS, [card], [*rules.guesses, *aims])
        legal, low, high = rules.legal_guesses(guesses), min(guesses), max(guesses)
        nearest = (min((abs(guess - aim), guess) for guess in legal)[1] for aim in aims)
        sides = [*(min(aim, low - 2) for aim in aims), *(max(aim, high + 2) for aim in aims)]
        beside = [*(low - step for step in reversed(_STEPS)), *(high + step for step in _STEPS)]
        terms = [card, guesses[-1], guesses[-1] - card]
        if rules.players > 2:
            terms += [len(guesses), low - card, high - card]
        return Case(LATER_GUESS, terms, [*rules.guesses, *aims, *nearest, *sides, *beside])

    def war_case(self, own: int, bids: Sequence[int]) -> Case:
        named = [*self.game.rules.bids, *(own + more for more in self._pairs)]
        if not bids:
            return Case(OPENING, [own], named)
        raises = [bids[-1] + step for step in _RAISES]
        return Case(ANSWER, [own, bids[-1], bids[-1] - own], [CALL, *raises, *named])

    def coach(self, policy: Policy) -> SheetCoach | None:
        from bluffsolve.analysis.families.bidding_war.crib_coach import two_player_coach

        return two_player_coach(self, policy)
