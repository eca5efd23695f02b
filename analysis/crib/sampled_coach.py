"""Judges a sheet on decisions from sampled games, where there is no tree.

Later rounds add the decisions that the sheet itself runs into (DAgger: Ross, Gordon and Bagnell,
2011), since a sheet that has only seen good play does not know its own mistakes.
"""

import math
import random
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from bluffsolve.analysis.crib.coach import SheetCoach
from bluffsolve.analysis.crib.edits import Editor
from bluffsolve.analysis.crib.search import Draft, Judge, Search, anneal
from bluffsolve.analysis.crib.sheet import Rules, Sheet, rolled
from bluffsolve.analysis.crib.tree_coach import sheet_of
from bluffsolve.analysis.crib_words import Words
from bluffsolve.analysis.guide import Guide, Mix
from bluffsolve.analysis.playouts import draw, past_chance
from bluffsolve.games.protocol import TERMINAL, span
from bluffsolve.solver.runtime.arrays import Floats

_ROUNDS, _DECISIONS, _TRIAL_GAMES = 6, 3000, 600
_IMITATION = 0.02  # of the payoff range: the price of a move that the solution never makes
_AT_ONCE = 50  # games


class _Judge(Judge):
    """The loss is the mean cost of the moves that the rules pick."""

    steps, heat = 25_000, 0.002

    def __init__(
        self, words: Words, states: Sequence[Any], facts: Sequence[Floats], rng: random.Random
    ) -> None:
        """`facts` has, for each state, each legal action's probability and cost."""
        self.topics, self.editors, self._costs = [], [], []
        for topic, rows, cases in words.read(states):
            table = np.zeros((2, len(rows), max(facts[row].shape[1] for row in rows)))
            for place, row in enumerate(rows):
                table[:, place, : facts[row].shape[1]] = facts[row]
            hints = table[0, np.arange(len(rows)), cases.actions]
            self.topics.append(topic)
            self.editors.append(Editor(words.topics[topic], cases, hints, rng))
            self._costs.append(table[1] / len(states))
        self._parts = [lru_cache(8)(partial(self._part, at)) for at in range(len(self.topics))]

    def _part(self, at: int, rules: Rules) -> float:
        faces = rolled(self.editors[at].cases, rules, self.editors[at].fits)
        return float(np.take_along_axis(self._costs[at], faces, 1).sum() / faces.shape[1])

    def loss(self, draft: Draft) -> float:
        return sum(part(rules) for part, rules in zip(self._parts, draft, strict=True))


class SampledCoach(SheetCoach):
    """Keeps the round's sheet that does best at a table of the solution's quick play."""

    def __init__(self, words: Words, guide: Guide) -> None:
        self.words, self._guide = words, guide

    def find(self, search: Search) -> Sheet:
        states, facts, sheets = list[Any](), list[Floats](), list[Sheet]()
        seed = search.rng.getrandbits(32)
        for number in range(1, _ROUNDS + 1):
            stage = f"rules, round {number} of {_ROUNDS}"
            search.watcher.progress(stage, None, None)
            met = self._decisions(sheets[-1] if sheets else None, search)
            states += met
            facts += map(self._facts, met, self._guide.mixes(met))
            judge = _Judge(self.words, states, facts, search.rng)
            start = tuple(sheets[-1].rules[topic] for topic in judge.topics) if sheets else None
            draft = anneal(judge, search, stage, start)
            sheets.append(sheet_of(self.words, dict(zip(judge.topics, draft, strict=True))))
        games = math.ceil(search.effort * _TRIAL_GAMES)
        return max(sheets, key=lambda sheet: self._play(sheet, games, seed)[1])

    def _decisions(self, sheet: Sheet | None, search: Search) -> list[Any]:
        met, wanted = list[Any](), math.ceil(search.effort * _DECISIONS)
        for _ in range(wanted):
            if len(met) < wanted:
                met += self._play(sheet, self.words.game.players, search.rng.getrandbits(32))[0]
        return search.rng.sample(met, min(wanted, len(met)))

    def _play(self, sheet: Sheet | None, games: int, seed: int) -> tuple[list[Any], float]:
        """Seat the sheet in each seat in turn. Return its decisions, and all that it won."""
        game, met, won = self.words.game, [], 0.0
        for first in range(0, games, _AT_ONCE):
            numbers = range(first, min(first + _AT_ONCE, games))
            deals = {n: random.Random(f"{seed} {n}") for n in numbers}
            rng = random.Random(f"{seed} moves {first}")
            live = {n: past_chance(game.new_initial_state(), deals[n]) for n in numbers}
            while live:
                own = [n for n in live if live[n].current_player() == n % game.players]
                met += [live[n] for n in own if len(live[n].legal_actions()) > 1]
                others = [n for n in live if n not in own]
                for player, rows in (sheet or self._guide, own), (self._guide, others):
                    mixes = player.mixes([live[n] for n in rows]) if rows else ()
                    for n, mix in zip(rows, mixes, strict=True):
                        live[n] = past_chance(live[n].child(draw(mix, rng)), deals[n])
                        if live[n].current_player() == TERMINAL:
                            won += live.pop(n).returns()[n % game.players]
        return met, won

    def _facts(self, state: Any, mix: Mix) -> Floats:
        chances = np.array([mix.get(action, 0.0) for action in state.legal_actions()])
        costs = _IMITATION * span(self.words.game) * (1 - chances / chances.max())
        if (values := self._guide.move_values(state)) is not None:
            costs += np.maximum(values @ chances - values, 0)
        return np.array([chances, costs])
