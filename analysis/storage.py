"""Turns strategies into the arrays of a saved file and back. docs/files.md gives the format.

The kernels check no bounds, so all that is read is checked here. A fault raises `ValueError`.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.standing import Standing, standings
from bluffsolve.games.errors import FileError
from bluffsolve.games.protocol import Game
from bluffsolve.games.values import integer
from bluffsolve.solver.auction.abstraction import ROW, VERSION
from bluffsolve.solver.auction.training import Training
from bluffsolve.solver.bidding_war.bid_tree import BidTree
from bluffsolve.solver.bidding_war.guesses import Guesses, Guessing
from bluffsolve.solver.bidding_war.match import MatchAnswer, one_battle
from bluffsolve.solver.bidding_war.plan import WarPlan
from bluffsolve.solver.bidding_war.solve import BattleAnswer
from bluffsolve.solver.bidding_war.war import WarKey, make_war
from bluffsolve.solver.bidding_war.wars import Plans
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.cfr import Memory
from bluffsolve.solver.extensive.engine import Answer
from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.runtime.arrays import Floats, Ints

Details = dict[str, Any]
_COUNTS = ("iterations", "games", "seed")
_MEMORY = ("regrets", "current", "average")


def store_tree(tree: Tree, answer: Answer) -> tuple[Details, Arrays]:
    actions = [[_plain(action) for action in choices] for choices in tree.actions]
    infosets = json.dumps(list(zip(tree.seats.tolist(), tree.keys, actions, strict=True)))
    by_sequence = {"profile": answer.profile, "expected": answer.expected}
    if answer.memory:
        by_sequence |= {name: getattr(answer.memory, name) for name in _MEMORY}
    arrays = {name: values[tree.form.players :] for name, values in by_sequence.items()}
    details = {"kind": "tree", "iterations": answer.memory and answer.memory.iterations}
    return details, arrays | {"infosets": np.frombuffer(infosets.encode(), dtype=np.uint8)}


def restore_tree(tree: Tree, method: str, details: Details, arrays: Arrays) -> Answer:
    """Match the stored infosets to a fresh compilation, whatever its order."""
    stored, count = {}, 0
    for seat, key, actions in json.loads(arrays["infosets"].tobytes()):
        stored[seat, key] = count, actions
        count += len(actions)
    order: list[int] = []
    for seat, key, actions in zip(tree.seats.tolist(), tree.keys, tree.actions, strict=True):
        start, saved = stored.get((seat, key), (0, None))
        if saved != [_plain(action) for action in actions]:
            raise other_rules(tree.game, f"at {key!r}")
        order += range(start, start + len(actions))

    def by_sequence(name: str) -> NDArray[np.float64]:
        values = _checked(arrays[name], (count,), signed=name == "regrets").astype(np.float64)
        return np.concatenate([np.ones(tree.form.players), values[order]])

    memory = None
    if details["iterations"] is not None:
        regrets, current, average = map(by_sequence, _MEMORY)
        memory = Memory(regrets, current, average, int(details["iterations"]))
    profile = by_sequence("profile")
    _require(np.allclose(profile, tree.form.normalised(profile)))
    return Answer(
        profile=profile,
        expected=by_sequence("expected"),
        certificate=certify(tree.form, profile),
        method=method,
        memory=memory,
    )


def store_battle(answer: BattleAnswer) -> tuple[Details, Arrays]:
    arrays: Arrays = {}
    for seat, guessing in enumerate(answer.guessing):
        arrays |= {f"seat{seat}/first": guessing.first, f"seat{seat}/second": guessing.second}
    return {"kind": "battle", "plans": _store_plans(answer.plans, arrays)}, arrays


def _store_plans(stored: Plans, arrays: Arrays) -> list[Details]:
    plans = []
    for place, ((key, owner), plan) in enumerate(stored.items()):
        facts = {"guarantee": plan.security_level, "level": plan.level, "widened": plan.widened}
        plans.append({"removed": key, "owner": owner, **facts})
        arrays[f"plan{place}/children"] = np.diff(plan.tree.first).astype(np.int16)
        arrays[f"plan{place}/bids"] = plan.tree.bids.astype(np.int16)
        arrays[f"plan{place}/weights"] = plan.weights
    return plans


def restore_battle(
    rules: Rules, method: str, bounds: Sequence[float], details: Details, arrays: Arrays
) -> BattleAnswer:
    guesses = Guesses(rules)
    plans = _restore_plans(rules, guesses.wars, details, arrays)
    cards, choices = len(guesses.deals), len(guesses.legal)
    first, second = (
        Guessing(
            _checked(arrays[f"seat{seat}/first"], (cards, choices)),
            _checked(arrays[f"seat{seat}/second"], (cards, choices, choices)),
        )
        for seat in range(2)
    )
    low, high = bounds
    return BattleAnswer(guessing=(first, second), plans=plans, bounds=(low, high), method=method)


def _restore_plans(rules: Rules, keys: Sequence[WarKey], details: Details, arrays: Arrays) -> Plans:
    wars, plans = {key: make_war(rules, key) for key in keys}, {}
    for place, facts in enumerate(details["plans"]):
        key, owner = tuple(facts["removed"]), facts["owner"]
        bids, children = (arrays[f"plan{place}/{name}"] for name in ("bids", "children"))
        _require(
            bids.ndim == 1 and bids.shape == children.shape and children.sum() == len(bids) - 1
        )
        parents = np.concatenate([[0], np.repeat(np.arange(len(bids)), children)])
        tree = BidTree(parents, bids.astype(np.int64))
        _require(tree.covers(wars[key], owner))
        weights = _checked(arrays[f"plan{place}/weights"], (len(tree), len(wars[key].sums)))
        _require(np.maximum.reduceat(weights, tree.first[:-1][~tree.is_leaf]).all())
        plans[key, owner] = WarPlan(
            tree=tree,
            weights=weights,
            security_level=float(facts["guarantee"]),
            level=int(facts["level"]),
            widened=int(facts["widened"]),
        )
    _require(set(plans) == {(key, owner) for key in wars for owner in range(2)})
    return plans


def store_match(answer: MatchAnswer, counting_bound: Floats | None) -> tuple[Details, Arrays]:
    arrays: Arrays = {} if counting_bound is None else {"drift": counting_bound}
    arrays["standings"], arrays["bounds"] = map(np.array, zip(*answer.bounds.items(), strict=True))
    return {"kind": "match", "plans": _store_plans(answer.plans, arrays)}, arrays


def restore_match(
    rules: Rules, details: Details, arrays: Arrays
) -> tuple[MatchAnswer, Floats | None]:
    stored = [Standing(*row) for row in arrays["standings"].tolist()]
    _require(set(stored) == {now for level in standings(rules) for now in level})
    pairs = _checked(arrays["bounds"], (len(stored), 2), signed=True).tolist()
    answer = MatchAnswer(
        plans=_restore_plans(one_battle(rules), [()], details, arrays),
        bounds={now: (low, high) for now, (low, high) in zip(stored, pairs, strict=True)},
    )
    counted = rules.draws == "deck"
    return answer, _checked(arrays["drift"], ((rules.stack or 0) + 1,)) if counted else None


def store_training(training: Training) -> tuple[Details, Arrays]:
    regrets, average = (table.reshape(-1, ROW) for table in (training.regrets, training.average))
    rows = np.flatnonzero(average.any(1) | regrets.any(1))
    counts = {name: getattr(training, name) for name in _COUNTS}
    arrays = {"rows": rows, "regrets": regrets[rows], "average": average[rows]}
    details = {"kind": "training", "abstraction": VERSION, **counts}
    return details, arrays | {"moments": training.moments}


def restore_training(spec: Ints, details: Details, arrays: Arrays) -> Training:
    training, rows = Training.blank(spec, 0), arrays["rows"]
    _require(details["abstraction"] == VERSION and rows.ndim == 1 and rows.dtype.kind == "i")
    for name in ("regrets", "average"):
        stored = _checked(arrays[name], (len(rows), ROW), signed=name == "regrets")
        getattr(training, name).reshape(-1, ROW)[rows] = stored
    training.moments[:] = _checked(arrays["moments"], training.moments.shape, signed=True)
    training.iterations, training.games, training.seed = (integer(0)(details[n]) for n in _COUNTS)
    return training


def other_rules(game: Game, where: str) -> FileError:
    return FileError(
        f"The saved strategy is for other rules than {game!r} has now: they differ {where}. "
        "Load it with the game that it was solved for."
    )


def _plain(action: object) -> object:
    return action if isinstance(action, int | str) else repr(action)


def _checked(array: NDArray[Any], shape: tuple[int, ...], signed: bool = False) -> NDArray[Any]:
    _require(array.shape == shape and array.dtype.name in ("uint16", "float32", "float64"))
    if array.dtype.kind == "f":
        _require(np.isfinite(array).all() and (signed or (array >= 0).all()))
    return np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("="))


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("The arrays do not fit the game.")
