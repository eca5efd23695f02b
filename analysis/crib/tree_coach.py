"""Judges a sheet on a tree, by exact best responses."""

import random
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from bluffsolve.analysis.crib.coach import RANDOM, SHEET, Figure, Loss, Losses, SheetCoach
from bluffsolve.analysis.crib.edits import Editor
from bluffsolve.analysis.crib.search import Draft, Judge, Search, anneal
from bluffsolve.analysis.crib.sheet import FACES, Rule, Rules, Sheet, rolled
from bluffsolve.analysis.crib_words import Reading, Words
from bluffsolve.analysis.policy import TreeProfile
from bluffsolve.games.protocol import State
from bluffsolve.solver.extensive.best_response import EXACT, add_best_play, best_values, certify
from bluffsolve.solver.extensive.sequence_form import add_leaf_values
from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.runtime.arrays import Floats, Ints

SOLUTION_WEIGHT = 0.25  # of the loss to the solution, beside that to a best response
_MAX_STEPS, _STEPS_FOR_A_SEQUENCE, _MAX_LEAF_VISITS = 100_000, 200, 4e9


def decisions_of(tree: Tree) -> tuple[Ints, list[State]]:
    """Return the infosets that offer a choice, and a state of each."""
    codes, firsts = np.unique(tree.codes, return_index=True)
    has_choice = np.diff(tree.form.starts) > 1
    histories = np.sort(firsts[codes >= 0][has_choice])
    return tree.codes[histories].astype(np.int64), tree.states(histories.tolist())


class TreeJudge(Judge):
    """The loss is the sheets' NashConv, plus some of what each loses to the solution."""

    def __init__(
        self,
        found: TreeProfile,
        words: Words,
        infosets: Ints,
        readings: Sequence[Reading],
        rng: random.Random,
    ) -> None:
        """`readings` have a row for each of the `infosets`."""
        self._form = form = found.tree.form
        self._solution, self.editors = found.profile, []
        self._firsts = [form.starts[infosets[rows]].astype(np.int64) for _, rows, _ in readings]
        for (topic, _, cases), firsts in zip(readings, self._firsts, strict=True):
            hints = found.profile[firsts + cases.actions]
            self.editors.append(Editor(words.topics[topic], cases, hints, rng))
        self._forced = (form.uniform() == 1).astype(np.float64)
        self._chances = [lru_cache(4)(partial(self._chances_in, t)) for t in range(len(readings))]
        # A seat's values depend only on the topics that the other seats follow.
        seats = [set(found.tree.seats[infosets[rows]].tolist()) for _, rows, _ in readings]
        self._others = [
            [topic for topic, users in enumerate(seats) if users - {seat}]
            for seat in range(form.players)
        ]
        self._known: list[dict[Draft, tuple[Floats, float]]] = [{} for _ in range(form.players)]
        self._to_solution = form.counterfactual_values(form.plan(found.profile))
        self._at_best = float(best_values(form, found.profile)[: form.players].sum())
        steps = min(_STEPS_FOR_A_SEQUENCE * form.sequences, _MAX_LEAF_VISITS / len(form.leaves))
        self.steps = min(int(steps), _MAX_STEPS)

    def _chances_in(self, topic: int, rules: Rules) -> Floats:
        editor = self.editors[topic]
        sequences = rolled(editor.cases, rules, editor.fits) + self._firsts[topic][:, None]
        return np.bincount(sequences.ravel(), minlength=len(self._forced)) / FACES

    def profile(self, draft: Draft) -> Floats:
        parts = (chances(rules) for chances, rules in zip(self._chances, draft, strict=True))
        return sum(parts, self._forced)

    def _values(self, seat: int, draft: Draft, plan: Floats) -> tuple[Floats, float]:
        """Return what each of a seat's sequences earns, and what its best response does."""
        form, known = self._form, self._known[seat]
        key = tuple([draft[topic] for topic in self._others[seat]])
        if (found := known.pop(key, None)) is None:
            add_leaf_values(seat, form.leaves, form.weights, plan, own := np.zeros(len(plan)))
            add_best_play(form.starts, form.parents, best := own.copy())
            found = own, best[seat]
        known[key] = found
        if len(known) > 8:
            del known[next(iter(known))]
        return found

    def loss(self, draft: Draft) -> float:
        plan = self._form.plan(self.profile(draft))
        total = SOLUTION_WEIGHT * (self._at_best - self._to_solution @ plan)
        for seat in range(self._form.players):
            own, best = self._values(seat, draft, plan)
            total += best - own @ plan
        return max(float(total), 0.0)


class TreeCoach(SheetCoach):
    """For any game whose solution is a small tree."""

    def __init__(self, words: Words, found: TreeProfile) -> None:
        self.words, self._found = words, found
        self._infosets, states = decisions_of(found.tree)
        self._readings = words.read(states) if states else []

    def _judge(self, rng: random.Random) -> TreeJudge:
        return TreeJudge(self._found, self.words, self._infosets, self._readings, rng)

    def find(self, search: Search) -> Sheet:
        topics = [reading.topic for reading in self._readings]
        draft = anneal(self._judge(search.rng), search, "finding rules") if topics else ()
        return sheet_of(self.words, dict(zip(topics, draft, strict=True)))

    def measure(self, sheet: Sheet) -> Losses:
        form, solved = self._found.tree.form, certify(self._found.tree.form, self._found.profile)
        error = 0.0 if solved.nash_conv <= EXACT * form.span else solved.nash_conv
        draft = tuple(sheet.rules[reading.topic] for reading in self._readings)
        by_seat = self._losses(self._judge(random.Random(0)).profile(draft))
        rows = {SHEET: by_seat.mean(0)}
        rows |= {f"in seat {seat}": losses for seat, losses in enumerate(by_seat)}
        rows[RANDOM] = self._losses(form.uniform()).mean(0)
        basis = (
            "The one who knows it plays an exact best response."
            if solved.bounds
            else "The one who knows it plays an exact best response at a table of sheets, and the "
            "loss is what that gains over the sheet in the same seat."
        )
        return Losses([exact_loss(part, a, b, error) for part, (a, b) in rows.items()], basis)

    def _losses(self, profile: Floats) -> Floats:
        """Return each seat's loss to the solution and to a best response, as (seats, 2)."""
        form, solution = self._found.tree.form, self._found.profile
        values, among_sheets = certify(form, solution).value, certify(form, profile)
        found = []
        for seat, value in enumerate(values):
            alone, own = solution.copy(), form.sequences_of(seat)
            alone[own] = profile[own]
            gain = among_sheets.gains[seat]
            if among_sheets.bounds:
                gain = value - among_sheets.value[seat] + among_sheets.gains[1 - seat]
            found.append((value - certify(form, alone).value[seat], gain))
        return np.array(found)


def exact_loss(part: str, to_solution: float, to_response: float, error: float) -> Loss:
    """`error` is that of the solution's value, from which both are counted."""
    quality = "bounded" if error else "exact"
    figures = (Figure(float(loss), error, quality) for loss in (to_solution, to_response))
    return Loss(part, *figures)


def sheet_of(words: Words, found: dict[int, Rules]) -> Sheet:
    """A topic that the search never met gets one plain rule."""
    plain = [[move.always for move in topic.moves].index(True) for topic in words.topics]
    rules = [found.get(at) or (Rule((), (move,) * FACES),) for at, move in enumerate(plain)]
    return Sheet(words, rules)
