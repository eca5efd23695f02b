"""Lists the guesses and the wars of a solution, with keys that a bot can build."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import product

import numpy as np

from bluffsolve.analysis.families.bidding_war.guess_policy import GuessPolicy
from bluffsolve.analysis.policy import Entry, Listing, played
from bluffsolve.games.bidding_war.rules import CALL, Rules
from bluffsolve.games.bidding_war.situation import BattleView
from bluffsolve.games.bidding_war.state import event
from bluffsolve.solver.bidding_war.plan import WarPlan
from bluffsolve.solver.bidding_war.war import War, WarKey, make_war
from bluffsolve.solver.bidding_war.wars import Plans
from bluffsolve.solver.runtime.arrays import Flags


def list_battles(
    keys: str, rules: Rules, battles: Mapping[str, Callable[[], GuessPolicy]], plans: Plans
) -> Listing:
    """`battles` has what solves each battle's guesses, by the words that begin its keys."""
    wars = {key: make_war(rules, key) for key, owner in plans if not owner}

    @cache
    def guesses(before: str) -> list[list[Entry]]:
        """Solve a battle once, and keep only its entries, by seat."""
        policy = battles[before]()
        by_seat: list[list[Entry]] = [[], []]
        for card, made in product(rules.counts, [(), *((guess,) for guess in rules.guesses)]):
            found = policy.decide(BattleView(seat=len(made), card=card, guesses=made))
            mix = played(found.actions, found.probabilities.tolist())
            by_seat[found.seat].append((before + found.history, mix))
        return by_seat

    def entries(seat: int) -> Iterator[Entry]:
        for before in battles:
            yield from guesses(before)[seat]
        for key, war in wars.items():
            yield from _of_war(rules, key, war, plans[key, seat], seat)

    count = len(battles) * len(rules.counts) * (1 + len(rules.guesses))
    for (key, owner), plan in plans.items():
        count += int(_asked(wars[key], plan, owner).sum(0)[[*wars[key].hands.values()]].sum())
    return Listing(keys, count, entries)


def _asked(war: War, plan: WarPlan, owner: int) -> Flags:
    """Return, by node and hand, whether the plan's own bids can lead to a decision there."""
    tree, reached = plan.tree, np.zeros(plan.weights.shape, dtype=np.bool_)
    reached[0] = war.prior > 0
    for depth, level in enumerate(tree.levels[1:]):
        reached[level] = reached[tree.parents[level]] & (
            (depth % 2 != owner) | (plan.weights[level] > 0)
        )
    return np.asarray(reached & ((tree.depths % 2 == owner) & ~tree.is_call)[:, None])


def _of_war(rules: Rules, key: WarKey, war: War, plan: WarPlan, owner: int) -> Iterator[Entry]:
    tree, asked = plan.tree, _asked(war, plan, owner)
    bids, first = (tree.bids + rules.bids[0]).tolist(), tree.first.tolist()
    said = [""]
    for parent, bid in zip(tree.parents[1:].tolist(), bids[1:], strict=True):
        said.append(f"{said[parent]} bid:{bid}")
    moves = [CALL if calls else bid for calls, bid in zip(tree.is_call.tolist(), bids, strict=True)]
    for cards, hand in war.hands.items():
        start = event("war", cards)[1]
        if key:
            start = f"{event('shown', key)[1]} {start}"
        weights = plan.weights[:, hand].tolist()
        for node in np.flatnonzero(asked[:, hand]).tolist():
            part = slice(first[node], first[node + 1])
            total = sum(weights[part])
            mix = played(moves[part], [weight / total for weight in weights[part]])
            yield start + said[node], mix or {CALL: 1.0}
