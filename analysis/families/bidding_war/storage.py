"""A battle or a match as the arrays of a saved file. docs/files.md gives the format."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.io.checks import checked, require
from bluffsolve.analysis.policy import Saved
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.standing import Standing, opening, standings
from bluffsolve.games.values import integer, not_negative, number
from bluffsolve.solver.bidding_war.bid_tree import BidTree
from bluffsolve.solver.bidding_war.counted_match import Measured
from bluffsolve.solver.bidding_war.deck_values import DeckValues, Fit, by_stage, unlearned_values
from bluffsolve.solver.bidding_war.guesses import Guesses, Guessing
from bluffsolve.solver.bidding_war.match import MatchAnswer, one_battle
from bluffsolve.solver.bidding_war.plan import WarPlan, security_level
from bluffsolve.solver.bidding_war.solve import BattleAnswer
from bluffsolve.solver.bidding_war.war import WarKey, make_war
from bluffsolve.solver.bidding_war.wars import Plans, war_bounds
from bluffsolve.solver.extensive.best_response import EXACT
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

Details = dict[str, Any]


def dump_battle(answer: BattleAnswer) -> tuple[Details, Arrays]:
    arrays: Arrays = {}
    for seat, guessing in enumerate(answer.guessing):
        arrays |= {f"seat{seat}/first": guessing.first, f"seat{seat}/second": guessing.second}
    return {"kind": "battle", "plans": _dump_plans(answer.plans, arrays)}, arrays


def _dump_plans(stored: Plans, arrays: Arrays) -> list[Details]:
    plans = []
    for place, ((key, owner), plan) in enumerate(stored.items()):
        facts = {"guarantee": plan.security_level, "level": plan.level, "widened": plan.widened}
        plans.append({"removed": key, "owner": owner, **facts})
        arrays[f"plan{place}/children"] = np.diff(plan.tree.first).astype(np.int16)
        arrays[f"plan{place}/bids"] = plan.tree.bids.astype(np.int16)
        arrays[f"plan{place}/weights"] = plan.weights
    return plans


def load_battle(rules: Rules, saved: Saved) -> BattleAnswer:
    """Read a battle, and hold its stated bounds to best responses to what is stored."""
    guesses, arrays = Guesses(rules), saved.arrays
    plans = _load_plans(rules, guesses.wars, saved.details, arrays)
    cards, choices = len(guesses.deals), len(guesses.legal)
    first, second = (
        Guessing(
            checked(arrays[f"seat{seat}/first"], (cards, choices)),
            checked(arrays[f"seat{seat}/second"], (cards, choices, choices)),
        )
        for seat in range(2)
    )
    replies = np.where(guesses.legal, second.second, 0.0)
    require(
        np.allclose(first.first.sum(1), 1) and np.allclose(second.second.sum(2), replies.sum(2))
    )
    require(np.allclose(replies.sum(2), 1))
    wars, stated = war_bounds(plans, guesses.wars), saved.accuracy.bounds or (np.nan, np.nan)
    measured = [guesses.bound(seat, own, wars[seat]) for seat, own in enumerate((first, second))]
    require(np.allclose(np.divide(stated, rules.stake), measured, rtol=0, atol=EXACT))
    return BattleAnswer(guessing=(first, second), plans=plans, bounds=stated, method=saved.method)


def _load_plans(rules: Rules, keys: Sequence[WarKey], details: Details, arrays: Arrays) -> Plans:
    wars, plans = {key: make_war(rules, key) for key in keys}, {}
    for place, facts in enumerate(details["plans"]):
        key, owner = tuple(facts["removed"]), facts["owner"]
        bids, children = (arrays[f"plan{place}/{name}"] for name in ("bids", "children"))
        require(bids.ndim == 1 and bids.shape == children.shape and children.sum() == len(bids) - 1)
        parents = np.concatenate([[0], np.repeat(np.arange(len(bids)), children)])
        tree = BidTree(parents, bids.astype(np.int64))
        require(tree.covers(wars[key], owner))
        weights = checked(arrays[f"plan{place}/weights"], (len(tree), len(wars[key].sums)))
        require(np.maximum.reduceat(weights, tree.first[:-1][~tree.is_leaf]).all())
        plans[key, owner] = WarPlan(
            tree=tree,
            weights=weights,
            security_level=number()(facts["guarantee"]),
            level=integer(0, 1000)(facts["level"]),
            widened=integer(0, 1000)(facts["widened"]),
        )
    require(set(plans) == {(key, owner) for key in wars for owner in range(2)})

    def overstated(place: tuple[WarKey, int]) -> float:
        plan, (key, owner) = plans[place], place
        return plan.security_level - security_level(wars[key], owner, plan.tree, plan.weights)

    with working(Budget(), "certifying") as workers:
        require(all(excess < EXACT for excess in workers.map(overstated, plans)))
    return plans


def dump_match(answer: MatchAnswer) -> tuple[Details, Arrays]:
    arrays: Arrays = {}
    arrays["standings"], arrays["bounds"] = map(np.array, zip(*answer.bounds.items(), strict=True))
    return {"kind": "match", "plans": _dump_plans(answer.plans, arrays)}, arrays


def load_match(rules: Rules, saved: Saved) -> MatchAnswer:
    details, arrays = saved.details, saved.arrays
    stored = [Standing(*row) for row in arrays["standings"].tolist()]
    require(set(stored) == {now for level in standings(rules) for now in level})
    pairs = checked(arrays["bounds"], (len(stored), 2), signed=True).tolist()
    require(all(low <= high for low, high in pairs))
    return MatchAnswer(
        plans=_load_plans(one_battle(rules), [()], details, arrays),
        bounds={now: (low, high) for now, (low, high) in zip(stored, pairs, strict=True)},
    )


def dump_counting(values: DeckValues, measured: Measured) -> tuple[Details, Arrays]:
    details, arrays = dump_match(values.answer)
    arrays["drift"] = np.array([measured.doubt + measured.margin, *values.lasting[1:]])
    arrays["drift_margin"] = measured.margin * np.eye(len(values.lasting))[0]
    if not values.stages:
        return details, arrays
    arrays |= {f"war{left}": fit.table for left, fit in values.wars.items()}
    arrays["deck_shifts"] = np.array([values.shifts.get(now, 0.0) for now in values.answer.bounds])
    arrays["deck_tables"] = np.array([table for _, table in sorted(values.stages.items())])
    arrays["deck_misses"] = values.misses
    wars = [[left, fit.miss] for left, fit in values.wars.items()]
    facts = {"value": measured.value, "orders": measured.orders, "gain": measured.gain}
    return details | {"counting": facts | {"wars": wars}}, arrays


def load_counting(rules: Rules, saved: Saved) -> tuple[DeckValues, Measured]:
    answer, arrays, cards = load_match(rules, saved), saved.arrays, (len(rules.counts),) * 2
    drift = checked(arrays["drift"], ((rules.stack or 0) + 1,))
    margin = float(checked(arrays.get("drift_margin", np.zeros_like(drift)), drift.shape)[0])
    values = replace(unlearned_values(rules, answer), lasting=drift)
    measured = Measured(sum(answer.bounds[opening(rules)]) / 2, margin, 0, float(drift[0]) - margin)
    if (facts := saved.details.get("counting")) is None:
        return values, measured
    stages = by_stage(answer.bounds)
    shifts = checked(arrays["deck_shifts"], (len(answer.bounds),), signed=True).tolist()
    tables = checked(arrays["deck_tables"], (len(stages), *cards), signed=True)
    values = replace(
        values,
        shifts=dict(zip(answer.bounds, shifts, strict=True)),
        stages=dict(zip(stages, tables, strict=True)),
        misses=checked(arrays["deck_misses"], drift.shape),
    )
    for left, miss in facts["wars"]:
        table = checked(arrays[f"war{left}"], cards, signed=True)
        values.wars[integer(1)(left)] = Fit(table, not_negative(miss))
    if facts["gain"] is not None:
        gain, gain_margin = map(not_negative, facts["gain"])
        measured = measured._replace(gain=(gain, gain_margin))
    value, orders = number()(facts["value"]), integer(1)(facts["orders"])
    return values, measured._replace(value=value, orders=orders)
