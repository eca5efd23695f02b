"""The studies by name."""

from collections.abc import Sequence

from bluffsolve.analysis.families.auction import studies as auction
from bluffsolve.analysis.families.bidding_war import studies as bidding_war
from bluffsolve.analysis.families.dream_poker import studies as dream_poker
from bluffsolve.analysis.studies.findings import Study
from bluffsolve.games.errors import ParameterError, unknown
from bluffsolve.games.values import canonical

_QUESTIONS = {
    bidding_war.first_guess: "Bidding War: what is guessing first worth?",
    bidding_war.predictable: "Bidding War: what does a predictable guesser lose?",
    bidding_war.reading: "Bidding War: how many battles does it take to read one?",
    bidding_war.bluffs: "Bidding War: does bluffing pay, with which cards, and how often?",
    bidding_war.fifteen_on_a_two: "Bidding War: is 15 on a 2 ever right?",
    dream_poker.skill_and_luck: "Dream poker: is it skill or luck?",
    dream_poker.card_matching: "Dream poker: how far does plain card matching fall behind?",
    dream_poker.royal_flushes: "Dream poker: how safe are the two royal flushes?",
    dream_poker.veto: "Dream poker: what is a veto worth?",
    dream_poker.charts: "Dream poker: does the balanced chart lower the share of luck?",
    dream_poker.more_players: "Dream poker: does it work with three to five players?",
    auction.overpaying: "Cabernet and Felix: how often, and by how much, do winners overpay?",
    auction.defensive_bids: "Cabernet and Felix: how often do bids keep a lot from a rival?",
    auction.free_passes: "Felix: what changes when passing pays nothing?",
    auction.claim_rule: "Cabernet: how do the two readings of the claim rule differ?",
    auction.opening_bottles: "Cabernet: when is opening a bottle right?",
}
STUDIES = {
    (name := work.__name__.replace("_", "-")): Study(name, question, work)
    for work, question in _QUESTIONS.items()
}


def find_studies(names: Sequence[str]) -> list[Study]:
    typed = [canonical(name).replace("_", "-") for name in names]
    for name in typed:
        if name not in (*STUDIES, "all"):
            raise ParameterError(unknown("study", name, [*STUDIES, "all"], listed=len(STUDIES) + 1))
    return [STUDIES[name] for name in (STUDIES if "all" in typed else dict.fromkeys(typed))]
