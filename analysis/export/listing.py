"""Lists a solution's decisions one at a time, with keys that a bot can build."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bluffsolve.analysis.families.bidding_war.battle_policy import BattlePolicy, GuessPolicy
from bluffsolve.analysis.families.bidding_war.match_policy import MatchPolicy
from bluffsolve.analysis.opponents.subgames import Subgame, has_subgame, subgame_of
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.bidding_war.rules import CALL, Rules
from bluffsolve.games.bidding_war.state import event
from bluffsolve.games.errors import TooLargeError
from bluffsolve.games.protocol import Action
from bluffsolve.solver.bidding_war.match import one_battle
from bluffsolve.solver.bidding_war.plan import WarPlan
from bluffsolve.solver.bidding_war.war import War, WarKey, make_war
from bluffsolve.solver.bidding_war.wars import Plans
from bluffsolve.solver.runtime.arrays import Flags

Entry = tuple[str, Mapping[Action, float]]  # a key, and the actions that are played there


class Listing(NamedTuple):
    keys: str  # "history", "battle" or "match"
    decisions: int
    entries: Callable[[int], Iterator[Entry]]  # by seat


def listing_of(solution: Solution) -> Listing:
    play = solution._play
    if isinstance(play, BattlePolicy):
        return _by_battles("battle", play.rules, {"": play.first_guesses}, play.answer.plans)
    if isinstance(play, MatchPolicy):
        plain = MatchPolicy(play.rules, play.answer, None)
        battles = {
            f"left:{now.left} won:{now.won} battles:{now.battles} ": partial(
                plain.guesses_at, now, ()
            )
            for now in sorted(play.answer.bounds, reverse=True)
        }
        return _by_battles("match", one_battle(play.rules), battles, play.answer.plans)
    if not has_subgame(solution):
        raise TooLargeError(
            f"The solution of {solution.game!r} works out each move when asked, and has no table "
            "to list. Let a bot ask `bluffsolve serve`, or solve a reduction."
        )
    on = subgame_of(solution)
    return Listing("history", len(on.tree.keys), partial(_of_tree, on))


def listing_of_tables(tables: Sequence[Mapping[str, Mapping[Action, float]]]) -> Listing:
    return Listing("history", sum(map(len, tables)), lambda seat: iter(tables[seat].items()))


def _played(actions: Sequence[Action], chances: Sequence[float]) -> dict[Action, float]:
    return {action: chance for action, chance in zip(actions, chances, strict=True) if chance}


def _of_tree(on: Subgame, seat: int) -> Iterator[Entry]:
    for infoset in on.infosets(seat):
        chances = on.profile[on.part(infoset)].tolist()
        yield on.tree.keys[infoset], _played(on.tree.actions[infoset], chances)


def _by_battles(
    keys: str, rules: Rules, battles: Mapping[str, Callable[[], GuessPolicy]], plans: Plans
) -> Listing:
    wars = {key: make_war(rules, key) for key, owner in plans if not owner}

    def entries(seat: int) -> Iterator[Entry]:
        for before, solved in battles.items():
            play = solved()
            for card in rules.counts:
                for guesses in [[guess] for guess in rules.guesses] if seat else [[]]:
                    found = play.read_and_decide({"card": card, "guesses": guesses})
                    yield (
                        before + found.history,
                        _played(found.actions, found.probabilities.tolist()),
                    )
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
        start = f"{event('shown', key)[1]} " * bool(key) + event("war", cards)[1]
        weights = plan.weights[:, hand].tolist()
        for node in np.flatnonzero(asked[:, hand]).tolist():
            part = slice(first[node], first[node + 1])
            total = sum(weights[part])
            mix = _played(moves[part], [weight / total for weight in weights[part]])
            yield start + said[node], mix or {CALL: 1.0}
