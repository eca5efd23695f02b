"""The first battle of Bidding War at a glance: the guesses, and how often they are bluffs."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from bluffsolve.analysis.advice import BLUFF_THRESHOLD, ActionAdvice, Advice
from bluffsolve.analysis.families.bidding_war.crowd_policy import CrowdPolicy, likelihoods_at
from bluffsolve.analysis.family import Summary
from bluffsolve.analysis.text import amount, paragraph, percent, table
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.rules import closest
from bluffsolve.games.bidding_war.state import Dealing, Guessing
from bluffsolve.games.protocol import span

_NEGLIGIBLE = 1e-9
_SHOWN = 0.005


@dataclass(frozen=True)
class BattleSummary(Summary):
    """The guesses of the first battle, by card."""

    value_title = "Value of guessing first"
    game: BiddingWar
    advise: Callable[[int, tuple[int, ...]], Advice]  # by card and earlier guesses
    first_guesses: dict[int, float]  # how often each is made
    bluff_rates: list[float]  # by seat
    war_rate: float
    war_bluff_rate: float | None

    @property
    def on_bluffing(self) -> str:  # type: ignore[override]
        rate, in_wars = sum(self.bluff_rates) / len(self.bluff_rates), self.war_bluff_rate
        wars = "" if in_wars is None else f", and {in_wars:.1%} of war bids"
        return (
            f"{'Hardly ever' if rate < 0.01 else 'Now and then'}. Here {rate:.1%} of guesses{wars} "
            "name a sum that your own cards make impossible, or very unlikely."
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "first_guess": {
                str(card): {
                    str(entry.action): entry.probability
                    for entry in self.advise(card, ()).actions
                    if entry.probability
                }
                for card in self.game.rules.counts
            },
            "bluff_rate": self.bluff_rates,
            "war_rate": self.war_rate,
            "war_bluff_rate": self.war_bluff_rate,
        }

    def __str__(self) -> str:
        cards, rows = self.game.rules.counts, []
        for card in cards:
            played = _played(self.advise(card, ()))
            ev = sum(entry.probability * entry.ev for entry in self.advise(card, ()).actions)
            mix = "  ".join(f"{_marked(e)} ({e.probability:.0%})" for e in played)
            rows.append((str(card), amount(ev, span(self.game)), mix))
        parts = ["First guess, by card:\n" + table(("card", "EV", "guess"), rows, (2,))]
        if self.game.players == 2:
            faced = sorted(g for g, chance in self.first_guesses.items() if chance >= _SHOWN)
            replies = [
                [str(card), *(_usual(self.advise(card, (guess,))) for guess in faced)]
                for card in cards
            ]
            parts.append(
                "Second guess, by card and first guess (~ marks the likeliest of a mix):\n"
                + table(("card", *(f"v {guess}" for guess in faced)), replies)
            )
        rates = (f"seat {seat} {percent(rate)}" for seat, rate in enumerate(self.bluff_rates))
        bluffs = (
            f"A bluff (*) is a claim under {BLUFF_THRESHOLD:.0%} likely by one's own cards. "
            f"Share of guesses in the first battle that are bluffs: {', '.join(rates)}. "
            f"{percent(self.war_rate)} of first battles go to war"
        )
        if self.war_bluff_rate is not None:
            bluffs += f", where an estimated {percent(self.war_bluff_rate)} of the bids are bluffs"
        parts.append(paragraph(bluffs + "."))
        return "\n\n".join(parts)


def summarise(
    game: BiddingWar, recommend: Callable[..., Advice], war_bluff_rate: float | None
) -> BattleSummary:
    @cache
    def advise(card: int, guesses: tuple[int, ...]) -> Advice:
        return recommend(card=card, guesses=guesses)

    first_guesses: defaultdict[int, float] = defaultdict(float)
    bluff_rates, war_rate = [0.0] * game.players, 0.0
    open_states: list[tuple[Any, float]] = [(game.new_initial_state(), 1.0)]
    while open_states:
        state, chance = open_states.pop()
        if isinstance(state, Dealing):
            open_states += [(state.child(card), chance * p) for card, p in state.chance_outcomes()]
            continue
        assert isinstance(state, Guessing)
        seat, cards = state.current_player(), state.battle.cards
        for entry in advise(cards[seat], state.guesses).actions:
            if (reach := chance * entry.probability) < _NEGLIGIBLE:
                continue
            if entry.bluff:
                bluff_rates[seat] += reach
            if seat == 0:
                first_guesses[entry.action] += reach
            if seat + 1 < game.players:
                open_states.append((state.child(entry.action), reach))
            elif len(closest((*state.guesses, entry.action), sum(cards))) > 1:
                war_rate += reach
    return BattleSummary(game, advise, dict(first_guesses), bluff_rates, war_rate, war_bluff_rate)


def summarise_crowd(policy: CrowdPolicy, recommend: Callable[..., Advice]) -> BattleSummary:
    """Take the rates from the solution's own measure, since its lines are too many to ask about."""
    assert policy.first
    found, rules = policy.first.solved.measure, policy.game.rules
    cards, bluff_rates = range(len(rules.counts)), []
    for place, made in enumerate(found.made):
        likelihoods = np.column_stack([likelihoods_at(policy.root, place, card) for card in cards])
        bluff_rates.append(float(made[likelihoods < BLUFF_THRESHOLD].sum()))
    first = zip(rules.guesses, found.made[0].sum(1).tolist(), strict=True)
    return BattleSummary(
        game=policy.game,
        advise=cache(lambda card, guesses: recommend(card=card, guesses=guesses)),
        first_guesses={guess: chance for guess, chance in first if chance},
        bluff_rates=bluff_rates,
        war_rate=float(found.results.sum() - np.trace(found.results).sum()),
        war_bluff_rate=None,
    )


def _played(advice: Advice) -> list[ActionAdvice]:
    return [entry for entry in advice.actions if entry.probability >= _SHOWN]


def _marked(entry: ActionAdvice) -> str:
    return f"{entry.label}*" if entry.bluff else entry.label


def _usual(advice: Advice) -> str:
    likeliest = max(advice.actions, key=lambda entry: entry.probability)
    return f"~{_marked(likeliest)}" if likeliest.probability < 1 - _SHOWN else _marked(likeliest)
